"""Validators for user input, shared by YAML, forms, actions and MQTT payloads."""
