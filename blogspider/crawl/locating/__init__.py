"""Finding a blog's home, also when it has moved."""
