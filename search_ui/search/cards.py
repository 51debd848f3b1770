"""A blog's facts, read from a hit in the `topics` index."""

from datetime import UTC
from typing import NamedTuple

from blogspider.model.clock import parse_iso
from blogspider.model.records import Json
from blogspider.model.shown import ShownBlog
from blogspider.text.analysis import squeezed
from search_ui.search.results import BlogCard
from search_ui.search.syntax import Query

FETCH: Json = {"stored_fields": "_none_", "docvalue_fields": ["shown"]}
BEST_FIRST = [{"_score": "desc"}, {"key": "asc"}]


class Found(NamedTuple):
    card: BlogCard
    cited_by: int
    names: list[str]
    weight: float

    def is_named(self, query: Query) -> bool:
        return squeezed(query.name) in self.names or self.card.key == query.address


def found(hit: Json, score: float) -> Found:
    blog = ShownBlog.unpack(hit["fields"]["shown"][0])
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
        score=float(f"{score:.5g}"),
    )
    return Found(card, blog.cited_by, blog.names, blog.weight)
