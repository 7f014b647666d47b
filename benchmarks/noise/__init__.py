"""A seeded bad week in a large home, and what rang in it."""
