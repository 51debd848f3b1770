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
from search_ui.neighbours import Neighbour
from search_ui.sites import SiteGroup, site_group

TROUBLED_SHOWN = 10
SUSPECTS_SHOWN = 10
BLOCKED: Json = {"term": {"verdict": "block"}}
TROUBLED: Json = {"bool": {"filter": [{"terms": {"state": [State.FAILING, State.CLOSED]}}, blogs.FOLLOWED]}}


class Problem(msgspec.Struct):
    url: str
    problem: str


class Suspect(msgspec.Struct):
    url: str
    spam_score: float
    reasons: list[str]
    links_to: list[Neighbour]
    linked_from: list[Neighbour]

    def lines(self) -> Iterator[str]:
        yield f"  {self.spam_score:.2f}  {self.url}"
        yield from (f"        {reason}" for reason in self.reasons)
        for label, some in (("Links to", self.links_to), ("Linked from", self.linked_from)):
            if names := [each.site + " (suspect)" * each.is_suspect for each in some]:
                yield f"        {label}: {', '.join(names)}"


class Overview(msgspec.Struct):
    counts: dict[str, int]
    repository: str
    repository_bytes: int
    index_bytes: int | None  # Some clusters do not tell.
    progress: Progress | None
    problems: list[Problem]
    suspects: list[Suspect]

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
        if self.suspects:
            yield "Suspects, worst first. Answer with `blogspider block --spam BLOG` or `allow BLOG`:"
            for suspect in self.suspects:
                yield from suspect.lines()


def overview(store: Store, config: Config) -> Overview:
    def blogs_with(query: Json) -> int:
        return store.count("blogs", query)

    suspects = site_group(store, "suspects", page=1, size=SUSPECTS_SHOWN)
    counts = {
        "blogs": blogs_with(HAS_POSTS),
        "posts": store.count("posts"),
        "links": store.count("links"),
        "spam_blogs": blogs_with({"bool": {"filter": {"term": {"is_spam": True}}, "must_not": BLOCKED}}),
        "blocked_blogs": blogs_with(BLOCKED),
        "suspects": suspects.total,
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
    return Overview(
        counts,
        str(repository.folder(config)),
        _repository_bytes(config),
        _index_bytes(store),
        read_progress(store),
        problems,
        list(_suspects(suspects)),
    )


def _suspects(group: SiteGroup) -> Iterator[Suspect]:
    for site in group.sites:
        around, reasons = group.neighbours[site.site], [why.text for why in site.grounds]
        yield Suspect(site.url, site.spam_score, reasons, around.links_to, around.linked_from)


def disk_use(store: Store, config: Config) -> int:
    return _repository_bytes(config) + (_index_bytes(store) or 0)


def _repository_bytes(config: Config) -> int:
    return sum(path.stat().st_size for path in archives(repository.folder(config)))


def _index_bytes(store: Store) -> int | None:
    with suppress(EngineError):
        stats = store.request("GET", f"/{','.join(map(store.name, schema.definitions()))}/_stats/store")
        return int(stats["_all"]["total"]["store"]["size_in_bytes"])
    return None
