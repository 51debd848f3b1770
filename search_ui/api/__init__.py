"""The HTTP face of the index: the JSON API, the owner's endpoints and the static page."""
