"""A blog's facts, read from a hit in the `topics` index."""

from datetime import UTC
from typing import NamedTuple, Self

from blogspider.model.clock import parse_iso
from blogspider.model.records import Json
from blogspider.model.shown import ShownBlog
from search_ui.search.results import BlogCard
from search_ui.search.syntax import Query

FETCH: Json = {"stored_fields": "_none_", "docvalue_fields": ["shown"]}


class Found(NamedTuple):
    card: BlogCard
    cited_by: int
    names: list[str]
    weight: float

    def is_named(self, query: Query) -> bool:
        return not query.names.isdisjoint(self.names) or self.card.key == query.address


class Hit(NamedTuple):
    """Most are never shown, so their facts stay packed."""

    key: str
    score: float
    marks: list[str]  # The named queries that it matches.
    shown: str

    @classmethod
    def of(cls, hit: Json) -> Self:
        """From a search that is sorted by `BEST_FIRST`, and has `FETCH`."""
        score, key = hit["sort"]
        return cls(key, score, hit.get("matched_queries", []), hit["fields"]["shown"][0])

    @property
    def found(self) -> Found:
        return _found(ShownBlog.unpack(self.shown), self.score)


def _found(blog: ShownBlog, score: float) -> Found:
    card = BlogCard(
        key=blog.key,
        url=blog.url,
        title=blog.title,
        description=blog.description,
        feed_url=blog.feed_url,
        language=blog.language,
        post_count=blog.post_count,
        last_post=blog.last_post and f"{parse_iso(blog.last_post).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        partly_read=blog.partly_read,
        unreachable_since=blog.unreachable_since,
        score=float(f"{score:.5g}"),
    )
    return Found(card, blog.cited_by, blog.names, blog.weight)
