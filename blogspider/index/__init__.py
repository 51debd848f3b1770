"""The one client of the indices."""
