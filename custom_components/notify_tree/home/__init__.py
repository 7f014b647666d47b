"""Gives the engine access to Home Assistant's places, people and templates."""
