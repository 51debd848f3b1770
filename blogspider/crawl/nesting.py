"""Blogs that live under a path, whose pages a blog around them must leave alone."""

from collections import defaultdict
from collections.abc import Iterable

from blogspider.index.lookup import enclosing_keys


class NestedBlogs:
    def __init__(self, blog_keys: Iterable[str] = ()) -> None:
        self._inside: dict[str, set[str]] = defaultdict(set)  # One platform can have 100,000 such blogs.
        for key in blog_keys:
            self.add(key)

    def inside(self, blog_key: str) -> list[str]:
        return sorted(self._inside.get(blog_key, ()))

    def add(self, blog_key: str) -> None:
        for outer in enclosing_keys(blog_key)[1:]:
            self._inside[outer].add(blog_key)

    def discard(self, blog_key: str) -> None:
        for outer in enclosing_keys(blog_key)[1:]:
            self._inside[outer].discard(blog_key)
