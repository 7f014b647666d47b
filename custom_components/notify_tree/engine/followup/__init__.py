"""What follows a first round: answers, steps, fallbacks and all-clears."""
