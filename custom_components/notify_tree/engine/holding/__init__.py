"""Releases held deliveries, and merges them into summaries and group messages."""
