"""A blog's pages, compared with each other."""
