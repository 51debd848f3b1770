"""From an address as a person types it to the blog that it belongs to."""

import re

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key

HAS_POSTS = {"range": {"post_count": {"gt": 0}}}  # The blogs that are in the collection.
SHOWN: Json = {"bool": {"filter": HAS_POSTS, "must_not": {"term": {"hidden": True}}}}
INJECTED: Json = {"term": {"injected": True}}  # The spam posts of honest blogs, which no search may use.


def enclosing_keys(key: str) -> list[str]:
    """The key and each shorter one that holds it, longest first: a.com/x/y, a.com/x, a.com."""
    return [key, *reversed([key[: cut.start()] for cut in re.finditer(r"[/?]", key)])]


def find_blog(store: Store, address: str) -> Json | None:
    """The document of the blog with this home, post or feed address."""
    url = address.strip() if "://" in address else f"https://{address.strip()}"
    site = site_of(url)
    ids = [doc_id(key) for key in enclosing_keys(url_key(url)) if len(key) >= len(site)]
    found = store.get_many("blogs", ids)
    if blog := next((found[id] for id in ids if id in found), None):
        return blog
    leading_there = {"bool": {"should": [{"term": {"feed_url": url}}, {"term": {"seeds": url_key(url)}}]}}
    hits = store.search("blogs", {"size": 1, "query": leading_there})["hits"]["hits"]
    if not hits:  # A host that holds one blog, under a path, stands for that blog.
        hits = store.search("blogs", {"size": 2, "query": {"term": {"site": url_key(url)}}})["hits"]["hits"]
    return hits[0]["_source"] if len(hits) == 1 else None


def names_blog(address: str, blog: Json) -> bool:
    """Whether the address stands for the whole blog. An unknown path may be another blog on the same host."""
    key = url_key(address)
    return key in (blog["key"], blog["site"], url_key(blog.get("feed_url") or ""), *blog.get("seeds", ()))


def find_post(store: Store, address: str) -> Json | None:
    """The indexed post that has this address, as its own or as an alias."""
    url = address.strip()
    exact = {"term": {"url": {"value": url, "boost": 100}}}  # Posts on one page differ in their fragments.
    query = {
        "bool": {"should": [exact, {"term": {"key": url_key(url)}}, {"term": {"aliases": url_key(url)}}]}
    }
    hits = store.search("posts", {"size": 1, "query": query})["hits"]["hits"]
    return hits[0]["_source"] if hits else None
