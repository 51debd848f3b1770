"""Signs of spam in a blog: its posts, their dates and links, its home page, and its sibling sites."""
