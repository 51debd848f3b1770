"""One HTML page, read on its own."""
