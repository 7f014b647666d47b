"""The queue: from an admitted delivery to the outcome of its attempts."""
