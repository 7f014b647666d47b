raised: &notification
  fields: &filters
    type:
      example: leak
      selector:
        text:
          multiple: true
    at:
      example: "floor:basement"
      selector:
        target:
    priority:
      selector:
        select:
          translation_key: priority
          multiple: true
          options: [low, normal, high, critical]

delivered: *notification
acknowledged:
  fields:
    <<: *filters
    answer:
      example: Open the gate
      selector:
        text:
          multiple: true
resolved: *notification
escalated: *notification
failed: *notification
