blueprint:
  name: Ask before acting
  description: >-
    When something happens, Notify Tree asks the people of that place a question
    with two buttons. The first answer decides whether the actions run. If Home
    Assistant restarts or you edit the automation meanwhile, no answer runs them.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    when:
      name: When
      selector:
        trigger:
    place:
      name: Place
      description: One floor, area, device or entity. Empty means the whole home.
      default: {}
      selector:
        target:
    question:
      name: Question
      selector:
        text:
    yes_title:
      name: Button that runs the actions
      default: "Yes"
      selector:
        text:
    no_title:
      name: Button that does not
      default: "No"
      selector:
        text:
    timeout:
      name: Time to answer
      default:
        minutes: 10
      selector:
        duration:
    on_yes:
      name: Actions
      selector:
        action:
    on_silence:
      name: Actions if nobody answers
      default: []
      selector:
        action:

mode: single
max_exceeded: silent
triggers: !input when
actions:
  - action: notify_tree.ask
    data:
      type: question
      source: !input place
      message: !input question
      answers:
        - id: agree
          title: !input yes_title
        - id: decline
          title: !input no_title
      timeout: !input timeout
    response_variable: reply
  # Takes the buttons away, since nothing waits for them any more.
  - action: notify_tree.resolve
    data:
      id: "{{ reply.id }}"
  - choose:
      - conditions: "{{ reply.answer == 'agree' }}"
        sequence: !input on_yes
      - conditions: "{{ not reply.acknowledged }}"
        sequence: !input on_silence
