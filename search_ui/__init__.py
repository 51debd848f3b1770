"""Queries, the JSON API and the search page."""
