"""The directory as a static site."""
