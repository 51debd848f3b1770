"""Reading and recording the user's verdicts."""

from operator import itemgetter

from blogspider.index.bulk import delete, doc_id, patch, put
from blogspider.index.store import Store
from blogspider.model.clock import now_iso
from blogspider.model.urls import site_of
from blogspider.model.verdicts import Ruling, by_blog


def read_verdicts(store: Store) -> dict[str, Ruling]:
    """Each verdict on a blog, by the key that it was given for, oldest first."""
    store.refresh("verdicts")
    documents = sorted(
        (hit["_source"] for hit in store.scan("verdicts")), key=itemgetter("decided_at", "key")
    )
    return {document["key"]: document["verdict"] for document in documents}


def verdict_on(store: Store, blog_key: str) -> Ruling | None:
    return by_blog(read_verdicts(store), _blogs_beside(store, blog_key)).get(blog_key)


def decide(store: Store, key: str, url: str, verdict: str) -> None:
    id = doc_id(key)
    store.write([put("verdicts", id, {"key": key, "url": url, "verdict": verdict, "decided_at": now_iso()})])
    if verdict == "remove":
        fields = {"state": "removed", "next_check": None, "page_count": 0, "post_count": 0, "revision": None}
        fields |= {"first_post": None, "last_post": None, "home_text": "", "description": ""}
        store.write([patch("blogs", id, fields)])
        for index in ("posts", "links", "pages", "evidence"):
            store.delete_matching(index, {"term": {"blog": key}})
    else:
        _follow_again(store, key)
    store.refresh("verdicts", "blogs")


def withdraw(store: Store, key: str) -> list[str]:
    """Forget the verdicts on a blog, and return their keys."""
    neighbours = _blogs_beside(store, key)
    given = [k for k in read_verdicts(store) if k == key or key in by_blog({k: k}, neighbours)]
    store.write(delete("verdicts", doc_id(k)) for k in given)
    _follow_again(store, key)
    store.refresh("verdicts", "blogs")
    return given


def _blogs_beside(store: Store, key: str) -> list[str]:
    store.refresh("blogs")
    return [hit["_source"]["key"] for hit in store.scan("blogs", {"term": {"site": site_of(key)}}, ["key"])]


def _follow_again(store: Store, key: str) -> None:
    if (store.get("blogs", doc_id(key), ["state"]) or {}).get("state") == "removed":
        store.write([patch("blogs", doc_id(key), {"next_check": now_iso(), "crawled_at": None})])
