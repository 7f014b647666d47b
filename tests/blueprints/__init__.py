"""Calls of `notify.notify_tree`, in the shapes that blueprints and integrations send."""
