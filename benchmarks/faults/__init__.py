"""Seeded fault injection under load, which checks for lost and duplicated messages."""
