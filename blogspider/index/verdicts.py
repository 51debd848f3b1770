"""Reading and recording the user's verdicts."""

from collections.abc import Collection, Iterable

import msgspec

from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.urls import site_of
from blogspider.model.verdicts import Removals, Ruling, Verdict, by_blog, command_of


def all_verdicts(store: Store) -> list[Verdict]:
    """Oldest first."""
    verdicts = (msgspec.convert(hit["_source"], Verdict) for hit in store.scan("verdicts"))
    return sorted(verdicts, key=lambda verdict: (verdict.decided_at, verdict.key))


def read_verdicts(store: Store) -> dict[str, Ruling]:
    """Each verdict on a blog, by the key that it was given for."""
    store.refresh("verdicts")
    return {each.key: each.verdict for each in all_verdicts(store) if each.verdict != "remove_post"}


def verdict_on(store: Store, blog_key: str) -> Ruling | None:
    return by_blog(read_verdicts(store), _blogs_beside(store, blog_key)).get(blog_key)


def verdicts_behind(store: Store, blog_key: str) -> list[Verdict]:
    """All that bear on the blog, under whichever of its addresses they were given."""
    neighbours = _blogs_beside(store, blog_key)
    return [
        each
        for each in all_verdicts(store)
        if each.verdict != "remove_post"
        and (each.key == blog_key or blog_key in by_blog({each.key: each.verdict}, neighbours))
    ]


def read_removals(store: Store, known_blogs: Collection[str] | None = None) -> Removals:
    """A rebuild names the blogs that it knows, since the index may be lost."""
    verdicts = all_verdicts(store)
    blogs = frozenset(each.key for each in verdicts if each.verdict == "remove")
    sites = [key for key in blogs if key == site_of(key)]
    if known_blogs is None:
        known_blogs = {
            blog["key"] for blog in store.get_many("blogs", map(bulk.doc_id, sites), ["key"]).values()
        }
    posts = frozenset(each.key for each in verdicts if each.is_on_post)
    blocked = frozenset(each.key for each in verdicts if command_of(each.verdict) == "block")
    return Removals(blogs, frozenset(sites).difference(known_blogs), posts, blocked)


def record(store: Store, verdicts: Iterable[Verdict]) -> None:
    store.write(bulk.put("verdicts", _id(each), msgspec.structs.asdict(each)) for each in verdicts)
    store.refresh("verdicts")


def withdraw(store: Store, verdicts: Iterable[Verdict]) -> None:
    store.write(bulk.delete("verdicts", _id(each)) for each in verdicts)
    store.refresh("verdicts")


def _id(verdict: Verdict) -> str:
    return bulk.doc_id("post", verdict.key) if verdict.is_on_post else bulk.doc_id(verdict.key)


def _blogs_beside(store: Store, key: str) -> list[str]:
    store.refresh("blogs")
    return [hit["_source"]["key"] for hit in store.scan("blogs", {"term": {"site": site_of(key)}}, ["key"])]
