"""`blogs` crawls seeds, `feeds` refreshes, `lists` reads directories, and `archive` reads the repository."""
