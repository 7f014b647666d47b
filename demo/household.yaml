notify_tree:
  allow_http_links: true # The demo has no HTTPS address
  channels:
    mail:
      type: smtp
      host: 127.0.0.1
      port: $smtp_port
      encryption: none
      sender: home@example.com
      min_priority: high
    sms:
      type: twilio
      url: $twilio_url
      account_sid: $twilio_sid
      auth_token: $twilio_token
      sender: "+15555550100"
      min_priority: high
    cellar:
      type: ntfy
      url: $ntfy_url
      topic: our-cellar
      at: "floor:basement"
  people:
    alice:
      email: alice@example.com
    bob:
      quiet_hours: { from: "22:00", to: "07:00" }
    carol:
      at: "area:flat" # The tenant
  contacts:
    neighbour:
      name: Nadia
      email: nadia@example.com
      phone: "+15555550123"
  alerts:
    leak: { device_class: moisture, priority: critical }
    garage:
      entity_id: binary_sensor.garage_door
      for: 10s
      repeat: 15m
      done_message: Closed again
    battery: { device_class: battery, below: 15, priority: low }
    offline: { device_class: [temperature, moisture], state: unavailable, for: 1s }
  rules:
    offline:
      match: { type: offline }
      group: { wait: 2s } # `group: true` would wait 30 seconds
    leak:
      match: { type: leak }
      to: alice
      via: [push, cellar]
      escalate: # Seconds, where a real home would take minutes
        - { after: 3s, to: bob, via: push }
        - { after: 10s, to: neighbour, via: [sms, mail] }
    motion:
      match: { type: motion }
      throttle: { max_per_hour: 2 }
    chores:
      match: { type: [battery, "chore.*"] }
      digest: { daily: "09:00", min_items: 2 }
