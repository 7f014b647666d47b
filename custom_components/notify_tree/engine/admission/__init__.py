"""The gates that a message must pass. They only look, and change nothing."""
