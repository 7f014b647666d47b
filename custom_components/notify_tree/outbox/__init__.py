"""Composes messages, sends them on their channels and reports the outcomes."""
