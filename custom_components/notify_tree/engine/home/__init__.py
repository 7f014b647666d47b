"""What the engine asks of the home: its tree, its roster and its templates."""
