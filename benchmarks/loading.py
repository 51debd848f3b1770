"""A synthetic collection, written into the indices as the crawler would write it, without a crawl."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import repeat
from multiprocessing import get_context

from benchmarks.synthetic import Collection
from blogspider.config import Config
from blogspider.engine import attach
from blogspider.index.bulk import Action, delete, doc_id, patch, put
from blogspider.index.documents import blog_document, link_document, link_id, post_document, post_id
from blogspider.index.store import Store
from blogspider.model.records import Blog, Json

BLOGS_A_TASK = 200
_store = cache(attach)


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
