"""Simulates a week of faults in a large home, and counts how often the phones ring."""
