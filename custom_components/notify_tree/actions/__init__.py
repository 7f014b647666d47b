"""The actions that Notify Tree gives Home Assistant."""
