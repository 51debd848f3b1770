"""The collection in numbers, for `blogspider status`."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from blogspider import repository
from blogspider.config import Config
from blogspider.errors import EngineError
from blogspider.index import blogs, schema
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from blogspider.model.blog_state import State
from blogspider.model.clock import now_iso
from blogspider.model.progress import Progress
from blogspider.model.records import Json
from blogspider.repository.reader import archives

TROUBLED_SHOWN = 10
BLOCKED: Json = {"term": {"verdict": "block"}}
TROUBLED: Json = {"bool": {"filter": [{"terms": {"state": [State.FAILING, State.CLOSED]}}, blogs.FOLLOWED]}}


class Problem(msgspec.Struct):
    url: str
    problem: str


class Overview(msgspec.Struct):
    counts: dict[str, int]
    repository: str
    repository_bytes: int
    index_bytes: int | None  # Some clusters do not tell.
    progress: Progress | None
    problems: list[Problem]

    def lines(self) -> Iterator[str]:
        for name, count in self.counts.items():
            yield f"{name.replace('_', ' ').capitalize():<20}{count:>10,}"
        if self.progress:
            yield f"Crawling: {self.progress}"
        indices = "" if self.index_bytes is None else f", {self.index_bytes / 1e6:,.1f} MB of indices"
        yield f"Disk: {self.repository_bytes / 1e6:,.1f} MB of archives{indices}"
        yield f"Repository: {self.repository}"
        for each in self.problems:
            yield f"  {each.problem}" if each.url in each.problem else f"  {each.url}: {each.problem}"


def overview(store: Store, config: Config) -> Overview:
    def blogs_with(query: Json) -> int:
        return store.count("blogs", query)

    counts = {
        "blogs": blogs_with(HAS_POSTS),
        "posts": store.count("posts"),
        "links": store.count("links"),
        "spam_blogs": blogs_with({"bool": {"filter": {"term": {"is_spam": True}}, "must_not": BLOCKED}}),
        "blocked_blogs": blogs_with(BLOCKED),
        "mirrors": blogs_with({"exists": {"field": "mirror_of"}}),
        "sites_without_posts": blogs_with(
            {"bool": {"filter": {"term": {"state": State.DONE}}, "must_not": HAS_POSTS}}
        ),
        "failing_or_closed": blogs_with(TROUBLED),
        "partly_read": blogs_with({"bool": {"filter": [HAS_POSTS, {"term": {"partly_read": True}}]}}),
        "half_crawled": blogs_with({"term": {"state": State.CRAWLING}}),
        "due_for_a_refresh": blogs_with(blogs.due(now_iso())),
    }
    worst = {
        "query": TROUBLED,
        "size": TROUBLED_SHOWN,
        "sort": [{"failures": "desc"}, "key"],
        "_source": ["url", "problem"],
    }
    problems = [Problem(**hit["_source"]) for hit in store.search("blogs", worst)["hits"]["hits"]]
    folder = repository.folder(config)
    archived = sum(path.stat().st_size for path in archives(folder))
    return Overview(counts, str(folder), archived, _index_bytes(store), read_progress(store), problems)


def _index_bytes(store: Store) -> int | None:
    with suppress(EngineError):
        stats = store.request("GET", f"/{','.join(map(store.name, schema.definitions()))}/_stats/store")
        return int(stats["_all"]["total"]["store"]["size_in_bytes"])
    return None
