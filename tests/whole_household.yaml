# The configuration that tests/test_whole_household.py runs.
notify_tree:
  channels:
    sms: {type: twilio, account_sid: !secret sid, auth_token: !secret twilio, sender: "+15555550100", min_priority: high}
    call: {type: twilio_voice, account_sid: !secret sid, auth_token: !secret twilio, sender: "+15555550100"}
    bedrooms: {type: speaker, entity_id: media_player.bedroom, tts: tts.piper, min_priority: high}
  contacts:
    oma: {phone: "+15555550123", language: de, via: call}
  audiences:
    adults: [alice, bob]
  alerts:
    leak: {preset: leak, to: alice, escalate: [{after: 2m, to: bob}, {after: 5m, to: oma}]}
    smoke: {preset: smoke}
    batteries: {preset: battery, to: adults}
    bridge: {entity_id: binary_sensor.zigbee_bridge, state: "off", to: adults}
    offline: {preset: offline, suppressed_by: bridge}
    backup: {entity_id: sensor.last_backup, silent_for: 26h, to: alice}
    garage:
      entity_id: cover.garage
      state: open
      for: 10m
      answers: [{title: Close it, sequence: {action: cover.close_cover, target: {entity_id: "{{ entity_id }}"}}}, Leave it]
