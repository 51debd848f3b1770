"""Rebuilding the indices from the repository, with no network."""
