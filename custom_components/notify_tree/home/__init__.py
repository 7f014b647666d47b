"""Home Assistant's places, people and templates, as the engine asks for them."""
