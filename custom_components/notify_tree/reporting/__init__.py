"""What actions, events and the panel say of notifications."""
