blueprint:
  name: Monitors from Uptime Kuma
  description: >-
    Raises a notification when a monitor goes down, ignores its repeats, and gives the
    all-clear when it is up. Add a notification of the type Webhook, with a JSON body
    and the URL `http://<Home Assistant>:8123/api/webhook/<webhook ID>`.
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
      description: For a monitor that is down.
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
  - if: "{{ trigger.json is not defined or trigger.json.msg is not defined }}"
    then:
      - stop: The request is not JSON with a msg, as Uptime Kuma sends it
        error: true
  # One mapping, since a template that yields a bare "1.50" would be read as a number.
  - variables:
      news: >-
        {% set monitor = trigger.json.get('monitor') or {} %}
        {% set beat = trigger.json.get('heartbeat') or {} %}
        {% set key = this.entity_id ~ ':' ~ monitor.get('id', monitor.get('name')) %}
        {{ {
          'status': beat.get('status'),
          'has_changed': beat.get('important') in (true, 1),
          'thread': 'uptime_kuma:' ~ key | md5,
          'to': {'to': to} if to else {},
          'fields': {
            'type': 'uptime_kuma',
            'title': (monitor.get('name') or 'Uptime Kuma') | string | truncate(200, true),
            'message': (trigger.json.msg or '') | string | truncate(2000, true),
          },
        } }}
  - choose:
      - alias: A test, or a notice such as a certificate's expiry
        conditions: "{{ news.status is none }}"
        sequence:
          - action: notify_tree.send
            data: "{{ dict(news.fields, **news.to) }}"
      - alias: Up
        conditions: "{{ news.status == 1 }}"
        sequence:
          - action: notify_tree.resolve
            data: "{{ {'thread': news.thread, 'message': news.fields.message} }}"
      - alias: Down
        conditions: "{{ news.status == 0 }}"
        sequence:
          # An id keeps out repeats for an hour, and a monitor may be down for days.
          - variables:
              earlier: {notifications: []}
          - action: notify_tree.history
            data: {id: "{{ news.thread }}", limit: 1}
            response_variable: earlier
            continue_on_error: true
          # A change of status is news even so: the "up" before it may have been lost.
          # So is a repeat, if the first reached nobody.
          - condition: >-
              {% set open = earlier.notifications | rejectattr('resolved_at') | list %}
              {% set rows = open[0].deliveries if open else [] %}
              {% set is_lost = open and open[0].state != 'acknowledged'
                and rows | rejectattr('state', 'in', ['failed', 'skipped']) | list == []
                and (rows | selectattr('state', 'eq', 'failed') | list
                  or rows | selectattr('reason_code', 'in', ['nobody', 'unknown_person']) | list) %}
              {{ true if is_lost else news.has_changed or not open }}
          # Or the earlier outage's id would make this one a repeat.
          - if: "{{ news.has_changed }}"
            then:
              - action: notify_tree.resolve
                data: {thread: "{{ news.thread }}"}
          - action: notify_tree.send
            data: "{{ dict(news.fields, id=news.thread, thread=news.thread, priority=priority, **news.to) }}"
