"""Filling staged indices from the repository, by the same functions that a crawl uses."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from blogspider.crawl import record
from blogspider.crawl.claims import Claims
from blogspider.crawl.reading import compose, read_answer
from blogspider.crawl.stored import StoredPage
from blogspider.crawl.workers import WorkerFailed, Workers
from blogspider.errors import BlogspiderError
from blogspider.index import bulk
from blogspider.index.documents import link_id, post_id
from blogspider.index.store import Store
from blogspider.model.clock import now_iso
from blogspider.model.records import Json
from blogspider.model.urls import host_of, site_of, url_key
from blogspider.reindex.catalogue import FILE_SECONDS, Entry
from blogspider.repository.reader import answer_at

Archived = Mapping[str, Sequence[Entry]]  # By blog key.


class Rebuilt(NamedTuple):
    actions: list[bulk.Action]
    blog: Json


def unarchived_posts(live: Store, archived: Archived) -> list[str]:
    """The addresses of indexed posts that the repository knows nothing of."""
    keys = {
        blog: {entry.key for entry in entries if entry.status == 200} for blog, entries in archived.items()
    }
    live.refresh("posts")
    posts = (hit["_source"] for hit in live.scan("posts", fields=["url", "blog_url"]))
    return sorted(
        post["url"]
        for post in posts
        # A blog with no entries has moved.
        if (held := keys.get(url_key(post["blog_url"]))) is None
        or (held and url_key(post["url"]) not in held)
    )


def crawl_states(live: Store) -> dict[str, Json]:
    """What the crawler knows of each blog beyond its pages: its schedule, its problem, its move."""
    live.refresh("blogs")
    states = (hit["_source"] for hit in live.scan("blogs", fields=record.STATE_FIELDS))
    return {
        url_key(state["url"]): state | record.identity(state["url"], state, state.get("depth", 0))
        for state in states
    }


async def rebuild(
    workers: Workers,
    staging: Store,
    archived: Archived,
    states: Mapping[str, Json],
    removed: Collection[str],
    on_blog: Callable[[], None],
) -> None:
    # A site can be removed before it is known where on it the blog is.
    sites = set(removed) - states.keys() - archived.keys()
    removed = {*removed, *(key for key in archived if site_of(key) in sites)}
    states = {**_removed_states(archived, removed), **states}
    claims = Claims(removed)
    fresh = {"state": "done", "next_check": now_iso(), "sources": []}
    by_host: dict[str, list[str]] = defaultdict(list)
    for key, entries in archived.items():
        if entries and key not in removed:
            by_host[host_of(key)].append(key)
    waiting = iter(by_host.values())

    async def rebuild_hosts() -> None:
        for keys in waiting:
            for key in sorted(keys, key=len, reverse=True):  # An inner blog claims its pages first.
                nested = claims.nested_in(key)
                try:
                    actions, blog = await workers.call(FILE_SECONDS, _rebuild_blog, archived[key], nested)
                except WorkerFailed as error:
                    raise BlogspiderError(
                        f"{key} could not be rebuilt: {str(error).splitlines()[-1]}"
                    ) from None
                known = states.get(key, {})
                state = known if known.get("page_count") else known | fresh | {"depth": known.get("depth", 0)}
                await asyncio.to_thread(
                    staging.write, [*actions, bulk.put("blogs", bulk.doc_id(key), state | blog)]
                )
                if blog["post_count"]:
                    claims.add(key)
                on_blog()

    await asyncio.gather(*(rebuild_hosts() for _ in range(2 * workers.count)))
    rebuilt = {key for keys in by_host.values() for key in keys}
    pageless = (
        bulk.put("blogs", bulk.doc_id(k), s | record.EMPTIED) for k, s in states.items() if k not in rebuilt
    )
    await asyncio.to_thread(staging.write, pageless)


def _removed_states(archived: Archived, removed: Collection[str]) -> dict[str, Json]:
    """So that a removal can be shown and undone, though the engine never knew the blog or has lost it."""
    homes = (entries[-1].home for key in removed if (entries := archived.get(key)))
    return {url_key(home): record.identity(home, {}, 0) | {"state": "removed"} for home in homes if home}


def _rebuild_blog(entries: Sequence[Entry], nested: Sequence[str]) -> Rebuilt:
    home = entries[-1].home
    assert home
    versions: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        versions[entry.key].append(entry)
    pages = [_replay(home, history) for history in versions.values()]
    blog, posts, links = compose(home, pages, nested)
    actions = [page.action() for page in pages]
    actions += [bulk.put("posts", post_id(post), post) for post in posts]
    actions += [bulk.put("links", link_id(link), link) for link in links]
    return Rebuilt(actions, blog)


def _replay(home: str, history: Sequence[Entry]) -> StoredPage:
    """The latest version is all that counts, except that a feed remembers entries from earlier ones."""

    def read(entry: Entry, old: StoredPage | None) -> StoredPage:
        with entry.path.open("rb") as file:
            return read_answer(home, answer_at(file, entry.offset), old)

    stored = read(history[-1], None)
    if len(history) > 1 and stored.is_feed():
        stored = read(history[0], None)
        for entry in history[1:]:
            stored = read(entry, stored)
    return stored
