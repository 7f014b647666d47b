"""The forms that add and edit every kind of entry."""
