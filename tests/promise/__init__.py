"""The alarm promise: a random walk with its oracle, and a story for each way to break it."""
