"""One blog's stored pages: taking answers in, losing pages, and composing the blog from them."""
