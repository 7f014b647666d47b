blueprint:
  name: Alerts from Alertmanager or Grafana
  description: >-
    Raises a notification for each firing alert, ignores its repeats, and gives the
    all-clear when it is resolved. Point a webhook receiver at
    `http://<Home Assistant>:8123/api/webhook/<webhook ID>`.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    webhook_id:
      name: Webhook ID
      description: Long and random, since whoever knows it can raise notifications.
      selector:
        text:
    to:
      name: Tell
      description: People or audiences. Empty leaves it to your rules.
      default: [admins]
      selector:
        text:
          multiple: true
    priority:
      name: Priority
      description: >-
        The most that an alert gets. The severity `warning` is at most normal, and
        `info` and `none` are low.
      default: high
      selector:
        select:
          options: [low, normal, high, critical]
    local_only:
      name: Only from the local network
      default: true
      selector:
        boolean:

# In order, so that an all-clear never overtakes its alert.
mode: queued
max: 1000
variables:
  written_to: !input to
  to: "{{ ([written_to] if written_to is string else written_to or []) | select | list }}"
  priority: !input priority
triggers:
  - trigger: webhook
    webhook_id: !input webhook_id
    allowed_methods: [POST]
    local_only: !input local_only
actions:
  - if: "{{ trigger.json is not defined or trigger.json.alerts is not list }}"
    then:
      - stop: The request is not JSON with a list of alerts, as Alertmanager sends it
        error: true
  - repeat:
      count: "{{ trigger.json.alerts | count }}"
      sequence:
        # One mapping, since a template that yields a bare "1.50" would be read as a number.
        - variables:
            alert: >-
              {% set alert = trigger.json.alerts[repeat.index - 1] %}
              {% set labels = alert.labels | default({}, true) %}
              {% set notes = alert.annotations | default({}, true) %}
              {% set name = (labels.alertname | default('Alert', true) | string)[:200] %}
              {% set title = name ~ (' (' ~ (labels.instance | string)[:200] ~ ')' if labels.instance is defined else '') %}
              {% set lines = [notes.get('summary'), notes.get('description') or notes.get('message')] %}
              {% set key = alert.fingerprint | default(labels | to_json(sort_keys=true), true) %}
              {% set thread = 'alertmanager:' ~ (this.entity_id ~ key) | md5 %}
              {% set severity = labels.severity | default('') | lower %}
              {{ {
                'is_over': alert.get('status') == 'resolved',
                'all_clear': '✓ ' ~ title,
                'to': {'to': to} if to else {},
                'fields': {
                  'id': thread ~ ':' ~ (alert.startsAt | default('') | string)[:40],
                  'thread': thread,
                  'type': 'alertmanager',
                  'title': title,
                  'message': (lines | select | unique | join('\n'))[:2000] or name,
                  'priority': 'low' if severity in ('info', 'none') or priority == 'low'
                    else 'normal' if severity == 'warning' else priority,
                  'payload': {'labels': labels if labels | to_json | count < 10000 else {}},
                },
              } }}
        - variables:
            earlier: {notifications: []}
        - action: notify_tree.history
          data: {id: "{{ alert.fields.id }}", limit: 1}
          response_variable: earlier
          continue_on_error: true
        - if: "{{ alert.is_over }}"
          then:
            # An end that comes after the same alert has begun anew must not resolve that.
            - if: "{{ earlier.notifications | selectattr('state', 'eq', 'replaced') | list == [] }}"
              then:
                - action: notify_tree.resolve
                  data: "{{ {'thread': alert.fields.thread, 'message': alert.all_clear} }}"
                  continue_on_error: true
          else:
            # An id keeps out repeats for an hour, and Alertmanager repeats for days.
            # A repeat is still news if the first reached nobody.
            - if: >-
                {% set open = earlier.notifications | rejectattr('resolved_at') | list %}
                {% set rows = open[0].deliveries if open else [] %}
                {% set is_lost = open and open[0].state != 'acknowledged'
                  and rows | rejectattr('state', 'in', ['failed', 'skipped']) | list == []
                  and (rows | selectattr('state', 'eq', 'failed') | list
                    or rows | selectattr('reason_code', 'in', ['nobody', 'unknown_person']) | list) %}
                {{ true if is_lost else not open }}
              then:
                - action: notify_tree.send
                  data: "{{ dict(alert.fields, **alert.to) }}"
                  continue_on_error: true
