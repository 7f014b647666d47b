"""A small house in a real Home Assistant, with a water leak and a failing bridge."""
