"""What the directory shows of its blogs, as the indices have it now."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec

from blogspider.index.lookup import INJECTED
from blogspider.index.store import Store
from blogspider.model.learned import profile_of
from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.directory.records import Topic
from search_ui.search import FoundPost, Search, Searcher
from search_ui.search.post_queries import NEWEST_FIRST, by_blog, one_of
from search_ui.search.posts import feed, post_hit
from search_ui.search.previews import Previewer

# The blogs of `topics` that a search can call a fit.
LISTABLE: Json = {
    "bool": {"filter": [{"term": {"hidden": False}}, {"range": {"weight": {"gte": LEAST_FIT_WEIGHT}}}]}
}
SUBJECTS = 5
SUBJECT_WEIGHT = 0.3  # Against the blog's first.
NEW_POSTS = 8
FEED_POSTS = 20
BLOGS_AT_ONCE = 200

_NOT_AHEAD = {"bool": {"must_not": [INJECTED, {"range": {"published": {"gt": "now+1d/h"}}}]}}


class ListedBlog(msgspec.Struct, kw_only=True):
    """`writes_about` has its main subjects, in the words of bloggers' tags."""

    key: str
    url: str
    title: str
    description: str
    feed_url: str | None
    language: str | None
    post_count: int
    last_post: str | None
    writes_about: list[str]


_FIELDS = [*(field for field in ListedBlog.__struct_fields__ if field != "writes_about"), "profile"]


def keys_of(store: Store, query: Json) -> list[str]:
    hits = store.scan("topics", query, [], page=10_000, docvalue_fields=["key"], stored_fields="_none_")
    return sorted(hit["fields"]["key"][0] for hit in hits)


def read_blogs(store: Store, keys: Sequence[str], names: Mapping[str, str]) -> dict[str, ListedBlog]:
    """In the order of `keys`, without those that may no longer be listed."""
    found = {}
    for some in _batches(keys):
        body = {"query": {"bool": {"filter": [LISTABLE, one_of("key", some)]}}, "size": len(some)}
        for hit in store.search("topics", body | {"_source": _FIELDS})["hits"]["hits"]:
            found[hit["_source"]["key"]] = _listed(hit["_source"], names)
    return {key: found[key] for key in keys if key in found}


def _listed(document: Json, names: Mapping[str, str]) -> ListedBlog:
    named = [topic for topic in profile_of(document) if topic.term in names]
    subjects = [names[topic.term] for topic in named if topic.weight >= SUBJECT_WEIGHT * named[0].weight]
    return msgspec.convert(document | {"writes_about": list(dict.fromkeys(subjects))[:SUBJECTS]}, ListedBlog)


def newest_posts(
    store: Store, blogs: Mapping[str, ListedBlog], size: int
) -> Iterator[tuple[str, list[FoundPost]]]:
    """Each blog's key and its newest posts, with an excerpt each."""
    fields = ["url", "title", "published", "text", "author", "tags"]
    newest = {"newest": {"top_hits": {"size": size, "sort": NEWEST_FIRST, "_source": fields}}}
    for some in _batches(list(blogs)):
        body = by_blog({"bool": {"filter": [one_of("blog", some), _NOT_AHEAD]}}, len(some), newest)
        buckets = store.search("posts", body)["aggregations"]["blogs"]["buckets"]
        hits = {bucket["key"]: bucket["newest"]["hits"]["hits"] for bucket in buckets}
        yield from ((key, [_post(hit["_source"], blogs[key]) for hit in hits.get(key, [])]) for key in some)


def whats_new(store: Store) -> list[FoundPost]:
    """The newest post of each of the blogs that posted last."""
    body = {
        "query": {"bool": {"filter": [LISTABLE, {"range": {"last_post": {"lte": "now+1d/h"}}}]}},
        "sort": [{"last_post": "desc"}, {"key": "asc"}],
        "_source": _FIELDS,
        "size": NEW_POSTS,
    }
    hits = store.search("topics", body)["hits"]["hits"]
    blogs = {hit["_source"]["key"]: _listed(hit["_source"], {}) for hit in hits}
    return [post for _, posts in newest_posts(store, blogs, 1) for post in posts]


def topic_feed(store: Store, searcher: Searcher, topic: Topic) -> list[FoundPost]:
    """The newest posts on the topic, from the blogs that it lists."""
    search = Search(topic.query, size=FEED_POSTS)
    return feed(store, searcher.read(search), [blog.key for blog in topic.blogs], search)


def _post(post: Json, blog: ListedBlog) -> FoundPost:
    return FoundPost(
        **msgspec.structs.asdict(post_hit(post, Previewer([]))),
        blog_url=blog.url,
        blog_title=blog.title,
        author=post["author"],
        tags=post["tags"],
        score=0,
    )


def _batches(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + BLOGS_AT_ONCE] for start in range(0, len(keys), BLOGS_AT_ONCE))
