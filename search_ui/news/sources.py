"""The blogs that a digest draws on, and how it groups them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from blogspider.index.lookup import SHOWN
from blogspider.index.store import Store
from blogspider.model.blog_state import State
from blogspider.model.clock import parse_iso
from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.news.digest import Feeds, NamedBlog
from search_ui.search import BlogTopic
from search_ui.search.meaning import Meaning
from search_ui.search.post_queries import one_of

MOST_GROUPS = 12
_DEMOTED = {"range": {"weight": {"lt": LEAST_FIT_WEIGHT}}}


class Source(msgspec.Struct):
    key: str
    url: str
    site: str
    title: str | None = None
    state: str | None = None
    last_post: str | None = None
    partly_read: bool = True
    checked_at: str | None = None
    next_check: str | None = None

    @property
    def named(self) -> NamedBlog:
        return NamedBlog(self.url, self.title or self.key)

    def has_posted(self, since: datetime) -> bool:
        return self.last_post is not None and parse_iso(self.last_post) >= since


class Section(NamedTuple):
    topic: str | None
    meaning: Meaning
    blogs: list[Source]

    @property
    def keys(self) -> list[str]:
        return [blog.key for blog in self.blogs]


def read_sources(store: Store, keys: Sequence[str] | None) -> dict[str, Source]:
    """Those that may be shown. With no `keys`, every blog that could fit a topic."""
    which: Json = {"bool": {"must_not": _DEMOTED}} if keys is None else one_of("key", keys)
    hits = store.scan("blogs", {"bool": {"filter": [SHOWN, which]}}, Source.__struct_fields__, sort=["key"])
    return {hit["_source"]["key"]: msgspec.convert(hit["_source"], Source) for hit in hits}


def grouped(topics_by_blog: Mapping[str, Sequence[BlogTopic]]) -> dict[str | None, list[str]]:
    """Blog keys by topic. The topic that says most of the remaining blogs takes them, again and again."""
    groups: dict[str | None, list[str]] = {}
    left = dict(topics_by_blog)
    while any(left.values()) and len(groups) < MOST_GROUPS:
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        for key, topics in left.items():
            for topic in topics:
                weights[topic.label][key] = topic.weight
        label = max(weights, key=lambda label: sum(weights[label].values()))
        groups[label] = list(weights[label])
        left = {key: topics for key, topics in left.items() if key not in weights[label]}
    return groups | {None: list(left)} if left else groups


def feeds_of(blogs: Sequence[Source], now: datetime) -> Feeds:
    read = _moments(blog.checked_at for blog in blogs if blog.state in (State.DONE, State.CRAWLING))
    return Feeds(
        blogs=len(blogs),
        oldest_read=_instant(min(read)) if read else None,
        last_read=_instant(max(read)) if read else None,
        due=sum(moment <= now for moment in _moments(blog.next_check for blog in blogs)),
        unread=len(blogs) - len(read),
        undated=sum(blog.last_post is None for blog in blogs),
    )


def _moments(stored: Iterable[str | None]) -> list[datetime]:
    return list(map(parse_iso, filter(None, stored)))


def _instant(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
