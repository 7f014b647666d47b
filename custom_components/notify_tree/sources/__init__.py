"""The inputs that raise notifications: action calls, MQTT and other integrations' alerts."""
