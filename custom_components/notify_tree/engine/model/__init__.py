"""The engine's values. They know nothing of the home, or of the live state."""
