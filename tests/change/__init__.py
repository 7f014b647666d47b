"""What waits follows the home, and a mistake widens nothing."""
