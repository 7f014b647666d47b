"""From a request to its deliveries: rules, audiences, channels and admission."""
