"""What a blog's crawl must leave alone: what the user removed, and the other blogs under its address."""

from collections import defaultdict
from collections.abc import Iterable

from blogspider.index.lookup import HAS_POSTS, enclosing_keys
from blogspider.index.store import Store
from blogspider.index.verdicts import read_removals
from blogspider.model.verdicts import Removals


class Exclusions:
    def __init__(self, blog_keys: Iterable[str] = (), removals: Removals = Removals()) -> None:  # noqa: B008
        self._inside: dict[str, set[str]] = defaultdict(set)  # One platform can have 100,000 such blogs.
        for key in blog_keys:
            self.add_blog(key)
        self.set_removals(removals)

    def set_removals(self, removals: Removals) -> None:
        self.removals, self.barred = removals, removals.posts | removals.blogs
        self._around_blocked = {outer for key in removals.blocked for outer in enclosing_keys(key)}
        for key in removals.blogs:
            self.add_blog(key)

    def may_be_blocked(self, *blog_keys: str) -> bool:
        """A verdict that is given before the crawl may name the blog's site, or a post of it."""
        return any(
            key in self._around_blocked or not self.removals.blocked.isdisjoint(enclosing_keys(key))
            for key in blog_keys
        )

    def blogs_inside(self, blog_key: str) -> list[str]:
        return sorted(self._inside.get(blog_key, ()))

    def add_blog(self, blog_key: str) -> None:
        for outer in enclosing_keys(blog_key)[1:]:
            self._inside[outer].add(blog_key)

    def discard_blog(self, blog_key: str) -> None:
        for outer in enclosing_keys(blog_key)[1:]:
            self._inside[outer].discard(blog_key)


def read_exclusions(store: Store) -> Exclusions:
    claiming = [HAS_POSTS, {"term": {"state": "removed"}}]
    under_a_path = {"regexp": {"key": ".*[/?].*"}}
    query = {"bool": {"filter": under_a_path, "should": claiming, "minimum_should_match": 1}}
    keys = (hit["_source"]["key"] for hit in store.scan("blogs", query, ["key"]))
    return Exclusions(keys, read_removals(store))
