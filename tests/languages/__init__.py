"""Each person in their own language."""
