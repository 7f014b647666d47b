# The configuration that tests/test_safe_household.py runs.
notify_tree:
  heartbeat: {url: !secret healthchecks}
  adopt_phones: true
  channels:
    sms: {type: twilio, account_sid: !secret sid, auth_token: !secret twilio, sender: "+15555550100", min_priority: high}
    call: {type: twilio_voice, account_sid: !secret sid, auth_token: !secret twilio, sender: "+15555550100"}
    pushover: {type: pushover, token: !secret pushover}
    signal: {type: notify, action: notify.signal, personal: true}
  people:
    alice: {addresses: {pushover: !secret alice_key}, exclude_devices: [Hall tablet]}
    bob: {addresses: {signal: "+15555550102"}}
  contacts:
    oma: {phone: "+15555550123", language: de, via: call}
    neighbour: {phone: "+15555550124", via: sms}
  alerts:
    leak: {preset: leak, to: alice, escalate: [{after: 2m, to: bob}, {after: 10m, to: neighbour}]}
    smoke: {preset: smoke}
    burglar: {preset: burglar, image: camera.hall}
    power: {preset: power}
    oma: {preset: check_in, entity_id: binary_sensor.annex_motion, by: "10:00", to: oma, escalate: {after: 10m, to: [alice, bob]}}
