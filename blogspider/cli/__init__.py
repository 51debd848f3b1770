"""The command line: the only code that may import every package."""
