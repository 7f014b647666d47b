"""The engine's data types and pure functions, independent of the home and live state."""
