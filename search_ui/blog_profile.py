"""Everything that the index knows of one blog."""

from collections.abc import Iterable

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import find_blog
from blogspider.index.store import Store
from blogspider.model.grounds import Ground
from blogspider.model.records import Json
from blogspider.model.urls import url_key
from search_ui.citations import Citation, citations
from search_ui.errors import NotFound
from search_ui.search import BlogCard, BlogTopic, FoundPost, Searcher

MIRRORS = 50


class Month(msgspec.Struct):
    year: int
    month: int
    posts: int


class Mirror(msgspec.Struct):
    url: str
    mirror_grade: str | None = None
    grounds: list[Ground] = []


class BlogProfile(msgspec.Struct, kw_only=True):
    """`weight` scales the blog's scores. `history` leaves out months with no posts."""

    url: str
    site: str
    title: str = ""
    description: str = ""
    feed_url: str | None = None
    language: str | None = None
    post_count: int
    first_post: str | None = None
    last_post: str | None = None
    cited_by: int = 0
    hidden: bool = False
    weight: float = 1.0
    spam_signals: list[str] = []
    mirror_of: str | None = None
    mirror_grade: str | None = None
    grounds: list[Ground] = []
    topics: list[BlogTopic] = []
    history: list[Month] = []
    similar: list[BlogCard] = []
    citations: list[Citation] = []
    mirrors: list[Mirror] = []


def blog_profile(store: Store, address: str) -> BlogProfile:
    blog = require_blog(store, address, "url")
    key, searcher = blog["key"], Searcher(store)
    profile = msgspec.convert(blog, BlogProfile)
    profile.history = _history(store, key)
    profile.citations = citations(store, blog)
    profile.mirrors = _mirrors(store, blog["url"])
    profile.topics = searcher.topics_of([key]).get(key, [])
    profile.similar = searcher.similar(key)
    return profile


def require_blog(store: Store, address: str, parameter: str) -> Json:
    try:
        blog = find_blog(store, address)
    except ValueError:  # No address at all, such as "http://[".
        blog = None
    if not blog or not blog.get("post_count"):
        raise NotFound(parameter, "No blog with posts has this address. `blogspider status BLOG` says why.")
    return blog


def blogs_of_posts(store: Store, posts: Iterable[FoundPost]) -> list[Json]:
    ids = dict.fromkeys(doc_id(url_key(post.blog_url)) for post in posts)
    return list(store.get_many("blogs", ids, ["url", "title", "feed_url"]).values())


def _history(store: Store, key: str) -> list[Month]:
    months = {"field": "day", "calendar_interval": "month", "format": "yyyy-MM", "min_doc_count": 1}
    body = {"size": 0, "query": {"term": {"blog": key}}, "aggs": {"months": {"date_histogram": months}}}
    return [
        Month(int(bucket["key_as_string"][:4]), int(bucket["key_as_string"][5:]), bucket["doc_count"])
        for bucket in store.search("posts", body)["aggregations"]["months"]["buckets"]
    ]


def _mirrors(store: Store, url: str) -> list[Mirror]:
    body = {"size": MIRRORS, "query": {"term": {"mirror_of": url}}, "sort": ["key"]}
    return msgspec.convert(
        [hit["_source"] for hit in store.search("blogs", body)["hits"]["hits"]], list[Mirror]
    )
