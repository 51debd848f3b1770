"""From an address as a person types it to the blog that it belongs to."""

import re

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key

HAS_POSTS = {"range": {"post_count": {"gt": 0}}}  # The blogs that are in the collection.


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
    hits = store.search("blogs", {"size": 1, "query": {"term": {"feed_url": url}}})["hits"]["hits"]
    if not hits:  # A host that holds one blog, under a path, stands for that blog.
        hits = store.search("blogs", {"size": 2, "query": {"term": {"site": url_key(url)}}})["hits"]["hits"]
    return hits[0]["_source"] if len(hits) == 1 else None


def is_removed(store: Store, blog_key: str) -> bool:
    """Whether the user removed this blog, or its whole site before knowing where on it the blog was."""
    own, site = doc_id(blog_key), doc_id(site_of(blog_key))
    verdicts = store.get_many("verdicts", {own, site})
    if own not in verdicts and site in verdicts and store.get("blogs", site, ["key"]):
        return False  # That verdict is on the site's own blog.
    return (verdicts.get(own) or verdicts.get(site, {})).get("verdict") == "remove"
