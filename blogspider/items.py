"""What the spiders send through the pipelines: a blog's posts, then its links, then the blog itself.

Each holds the fields of its mapping in `es_mappings/`.
"""

from typing import Any


class PostItem(dict[str, Any]):
    """One post."""


class LinksItem(dict[str, Any]):
    """`blog` and its `links`. They are many and small, so they travel together."""


class BlogItem(dict[str, Any]):
    """Closes a blog: its posts and links that were not sent since the last BlogItem are deleted."""
