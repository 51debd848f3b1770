"""What to fetch for a blog, and what its answers mean. The spiders turn these decisions into requests."""
