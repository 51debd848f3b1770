"""Which of a blog's addresses to fetch next."""
