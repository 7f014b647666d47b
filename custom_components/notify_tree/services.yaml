# The lists of people, channels and places are filled in by actions/editor_choices.py.
send:
  fields:
    message: &message
      example: Water under the boiler
      selector:
        text:
          multiline: true
    title: &title
      example: Leak
      selector:
        text:
    source: &source
      example: "area:utility_room"
      selector:
        select:
          custom_value: true
          options: [home]
    type: &type
      example: leak
      selector:
        text:
    priority: &priority
      selector:
        select:
          translation_key: priority
          mode: dropdown
          options: [low, normal, high, critical]
    audience: &audience
      collapsed: true
      fields:
        to:
          example: alice
          selector:
            select:
              translation_key: audience
              multiple: true
              mode: dropdown
              options: [scope, everyone, admins, present, away, pending, next_home]
        via:
          example: mail
          selector:
            select:
              multiple: true
              mode: dropdown
              options: [push]
    answering: &answering
      collapsed: true
      fields:
        ack:
          selector:
            boolean:
        answers: &answers
          example: '["Open the gate", "Ignore"]'
          selector:
            text:
              multiple: true
    details: &details
      collapsed: true
      fields:
        id: &id
          example: boiler-leak
          selector:
            text:
        thread: &thread
          example: washer
          selector:
            text:
        url:
          example: /lovelace/basement
          selector:
            text:
        image:
          example: camera.front_door
          selector:
            text:
        repeat:
          example: 15m
          selector:
            duration:
        expires_after:
          example: 10m
          selector:
            duration:
        occurred_at:
          selector:
            datetime:
        payload:
          example: '{"litres": 12}'
          selector:
            object:
        data:
          example: '{"color": "red"}'
          selector:
            object:

ask:
  fields:
    message: *message
    title: *title
    answers: *answers
    timeout:
      example: 5m
      selector:
        duration:
    source: *source
    type: *type
    priority: *priority
    audience: *audience
    details: *details

explain:
  fields:
    source: *source
    type: *type
    priority: *priority
    message: *message
    title: *title
    audience: *audience
    answering: *answering
    details: *details

acknowledge:
  fields:
    id: *id
    thread: *thread
    answer:
      example: Open the gate
      selector:
        text:
    person: &person
      example: alice
      selector:
        select:
          mode: dropdown
          options: []

resolve:
  fields:
    id: *id
    thread: *thread
    message:
      example: The boiler is dry again
      selector:
        text:
          multiline: true

snooze:
  fields:
    id: *id
    thread: *thread
    duration:
      example: 1h
      selector:
        duration:
    person: *person

silence:
  fields:
    at: *source
    type: *type
    duration:
      example: 2h
      selector:
        duration:
          enable_day: true
    include_critical:
      selector:
        boolean:

unsilence:
  fields:
    id:
      example: 01JGZ8Y5Q4M3N2P1R0S9T8V7W6
      selector:
        text:

start_holiday:
  fields:
    until:
      required: true
      example: "2027-08-15"
      selector:
        datetime:
    cover:
      required: true
      example: neighbour
      selector:
        select:
          multiple: true
          mode: dropdown
          options: []

end_holiday:

inbox:
  fields:
    person: *person
    unread:
      selector:
        boolean:
    limit: &limit
      example: 20
      selector:
        number:
          min: 1
          mode: box

mark_read:
  fields:
    id: *id
    thread: *thread
    person: *person

history:
  fields:
    id: *id
    source: *source
    type: *type
    person: *person
    since:
      selector:
        datetime:
    open:
      selector:
        boolean:
    limit: *limit

retry:
  fields:
    id: *id
    channel:
      example: mail
      selector:
        select:
          mode: dropdown
          options: [push]

check:
  fields:
    probe:
      selector:
        boolean:

status:

reload:
