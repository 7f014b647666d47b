"""Turns notifications into the records and events that users and automations see."""
