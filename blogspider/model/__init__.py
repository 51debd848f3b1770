"""Typed records and pure rules: blogs and their states, posts, verdicts, URL identity and platforms."""
