"""Which blogs to visit, and in which order."""
