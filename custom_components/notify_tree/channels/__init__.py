"""The ways out: a module for each provider."""
