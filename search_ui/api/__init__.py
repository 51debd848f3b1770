"""The HTTP face of the index: a read-only JSON API beside the static page."""
