"""The channels that deliver messages: one module for each provider, and their helpers."""
