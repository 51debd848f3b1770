"""A synthetic collection, written into the indices as the crawler would write it, without a crawl."""

import os
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from multiprocessing import get_context

from benchmarks.synthetic import Collection
from blogspider.config import Config
from blogspider.engine import attach, open_store
from blogspider.index import schema
from blogspider.index.bulk import Action, delete, doc_id, patch, put
from blogspider.index.documents import blog_document, link_document, link_id, post_document, post_id
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.model.records import Blog, Json

BLOGS_A_TASK = 200
_store = cache(attach)


@contextmanager
def loaded(collection: Collection, keep: bool) -> Iterator[tuple[Store, dict[str, str]]]:
    """The collection under a prefix of its own, and the variables for commands that use it."""
    env = os.environ | {
        "BLOGSPIDER_INDEX_PREFIX": f"benchmark-{collection.posts}-{collection.words}",
        "BLOGSPIDER_MODEL": "none",  # Encoding takes the same time at any size.
    }
    config = Config.from_env(env)
    store = open_store(config, write=True)
    try:
        store.refresh("blogs")
        if store.count("blogs", HAS_POSTS) != collection.blogs:
            start = time.perf_counter()
            load(config, collection)
            print(f"Generated {collection.posts:,} posts in {time.perf_counter() - start:.0f} s.", flush=True)
        yield store, env
    finally:
        if not keep:
            schema.drop(store)


def forget_ranking(store: Store) -> None:
    """So that the next rank has as much to write as a first one."""
    live = schema.live_indices(store)
    store.request(
        "DELETE", "/" + ",".join(live[index][0] for index in ("evidence", "hosts", "topics", "terms"))
    )
    schema.prepare(store)
    store.refresh("blogs")
    judged = store.scan("blogs", {"exists": {"field": "weight"}}, ())
    store.write(patch("blogs", hit["_id"], {"weight": None}) for hit in judged)


def settle(store: Store) -> None:
    """Wait for merges, which would slow the next step and count twice in the size."""
    indices = ",".join(map(store.name, schema.definitions()))
    store.refresh(*schema.definitions())
    while store.request("GET", f"/{indices}/_stats/merge")["_all"]["total"]["merges"]["current"]:
        time.sleep(1)
    store.refresh(*schema.definitions())
    store.request("POST", f"/{indices}/_flush")


def load(config: Config, collection: Collection) -> None:
    starts = range(0, collection.blogs, BLOGS_A_TASK)
    tasks = [range(start, min(start + BLOGS_A_TASK, collection.blogs)) for start in starts]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(pool.map(_load_some, repeat(config), repeat(collection), tasks))


def add_news(store: Store, collection: Collection, news: Mapping[int, int]) -> None:
    """Write only what differs, as a refresh does."""
    for_each = (_changes(collection.blog(n), collection.blog(n, count)) for n, count in news.items())
    store.write(action for changes in for_each for action in changes)


def remove_news(store: Store, collection: Collection, news: Mapping[int, int]) -> None:
    for_each = (_changes(collection.blog(n, count), collection.blog(n)) for n, count in news.items())
    store.write(action for changes in for_each for action in changes)


def _load_some(config: Config, collection: Collection, numbers: range) -> None:
    _store(config).write(action for number in numbers for action in _actions(collection.blog(number)))


def _actions(blog: Blog) -> Iterator[Action]:
    posts = [_with_digest(post_document(blog, post)) for post in blog.posts]
    links = [_with_digest(link_document(blog, link)) for link in blog.links]
    about = blog_document(blog) | {"revision": doc_id(*(document["digest"] for document in posts + links))}
    yield from (put("posts", post_id(post), post) for post in posts)
    yield from (put("links", link_id(link), link) for link in links)
    yield patch("blogs", doc_id(about["key"]), about | {"state": "done", "depth": 0}, create=True)


def _with_digest(document: Json) -> Json:
    return document | {"digest": doc_id(repr(document))}


def _changes(old: Blog, new: Blog) -> list[Action]:
    before, after = list(_actions(old)), list(_actions(new))
    gone = {(a.target, a.id) for a in before} - {(a.target, a.id) for a in after}
    unchanged = set(before)
    return [delete(*where) for where in gone] + [action for action in after if action not in unchanged]
