"""The end of a hold, and the summaries in which many become one message."""
