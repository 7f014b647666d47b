"""The phones' own actions, taken in or counted."""
