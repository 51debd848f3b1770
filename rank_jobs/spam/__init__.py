"""Signs of spam in one blog, taken alone: its posts, their dates and links, and its home page."""
