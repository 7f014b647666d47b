"""Benchmarks and fault-injection runs, against real processes on loopback."""
