"""A blog's facts, read from a hit in the `topics` index."""

from typing import NamedTuple

from blogspider.model.records import Json
from search_ui.search.results import BlogCard

# Doc values, since loading stored fields would take longer than the search.
FETCH: Json = {
    "stored_fields": "_none_",
    "docvalue_fields": [
        *("key", "url", "title", "description", "feed_url", "language", "post_count", "partly_read"),
        *("cited_by", "names", "weight"),
        {"field": "last_post", "format": "strict_date_time_no_millis"},
    ],
}
BEST_FIRST = [{"_score": "desc"}, {"key": "asc"}]


class Found(NamedTuple):
    card: BlogCard
    cited_by: int
    names: list[str]
    weight: float


def found(hit: Json, score: float) -> Found:
    facts = {field: values[0] for field, values in hit["fields"].items()}
    card = BlogCard(
        key=facts["key"],
        url=facts["url"],
        title=facts["title"],
        description=facts["description"],
        feed_url=facts.get("feed_url"),
        language=facts.get("language"),
        post_count=facts["post_count"],
        last_post=facts.get("last_post"),
        partly_read=facts["partly_read"],
        score=float(f"{score:.5g}"),
    )
    return Found(card, facts["cited_by"], hit["fields"].get("names", []), facts["weight"])
