"""From the engine's attempt to a channel's outcome."""
