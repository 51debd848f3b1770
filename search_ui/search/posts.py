"""The search for posts."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.search import post_queries
from search_ui.search.blog_queries import of_blogs
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import FoundPost, PostHit, Search

LEAST_POSTS_A_BLOG = 2
LEAST_BLOGS_A_FEED = 5  # No blog gets more than its part, were there so many.

FIELDS = ["url", "title", "published", "text", "blog", "blog_url", "author", "tags"]
_KEYS_A_PAGE = 10_000
_DEMOTED = post_queries.any_of([{"term": {"hidden": True}}, {"range": {"weight": {"lt": 1}}}])


def find(
    store: Store, meaning: Meaning, search: Search, among: Sequence[str] | None, newest_first: bool
) -> tuple[int, list[FoundPost]]:
    """`among` names the blogs to look in. Without it, they are all that the query's limits allow."""
    query = visible(store, meaning) if among is None else _among(meaning, among)
    if among and (conditions := of_blogs(meaning.query)):
        passing = _blogs(store, {"bool": {"filter": [*conditions, post_queries.one_of("key", among)]}})
        query = _among(meaning, [blog["key"] for blog in passing])
    order = post_queries.NEWEST_FIRST if newest_first else post_queries.BEST_FIRST
    hits = store.search("posts", {"query": query, "_source": FIELDS, "sort": order} | paging(search))["hits"]
    return hits["total"]["value"], with_blogs(store, meaning, hits["hits"])


def feed(store: Store, meaning: Meaning, among: Sequence[str], search: Search) -> list[FoundPost]:
    """The newest posts, but only so many from any one blog."""
    end, most = search.page * search.size, max(LEAST_POSTS_A_BLOG, search.size // LEAST_BLOGS_A_FEED)
    blogs = _newest_by_blog(store, [_among(meaning, among)], end, most)
    return _load(store, meaning, _by_date([hit for hits in blogs for hit in hits])[end - search.size : end])


def _newest_by_blog(store: Store, limits: list[Json], blogs: int, posts: int) -> list[list[Json]]:
    """The blog with the newest post comes first."""
    newest = {"top_hits": {"size": posts, "sort": post_queries.NEWEST_FIRST, "_source": False}}
    last = {"max": {"field": "published", "missing": 0}}
    body = post_queries.by_blog({"bool": {"filter": limits}}, blogs, {"newest": newest, "last": last})
    body["aggs"]["blogs"]["terms"]["order"] = {"last": "desc"}
    buckets = store.search("posts", body)["aggregations"]["blogs"]["buckets"]
    return [blog["newest"]["hits"]["hits"] for blog in buckets]


def _by_date(hits: Sequence[Json]) -> list[Json]:
    return sorted(hits, key=lambda hit: (-hit["sort"][0], hit["sort"][1]))


def _load(store: Store, meaning: Meaning, hits: Sequence[Json]) -> list[FoundPost]:
    sources = store.get_many("posts", (hit["_id"] for hit in hits), FIELDS).values()
    return with_blogs(store, meaning, [{"_source": source, "_score": 0} for source in sources])


def writers(store: Store, meaning: Meaning, search: Search) -> list[str]:
    """The keys of the blogs that have a matching post, by their best one."""
    body = {"query": visible(store, meaning), "collapse": {"field": "blog"}, "_source": False}
    hits = store.search("posts", body | {"sort": post_queries.BEST_FIRST} | paging(search))["hits"]["hits"]
    return [hit["fields"]["blog"][0] for hit in hits]


def with_blogs(store: Store, meaning: Meaning, hits: Sequence[Json]) -> list[FoundPost]:
    """From hits that have `FIELDS`."""
    ids = {doc_id(hit["_source"]["blog"]) for hit in hits}
    blogs = store.get_many("blogs", ids, ["title", "unreachable_since"])
    previewer = Previewer(meaning.terms() | meaning.near_terms())
    return [
        FoundPost(
            **msgspec.structs.asdict(post_hit(post := hit["_source"], previewer)),
            blog_url=post["blog_url"],
            blog_title=(blog := blogs.get(doc_id(post["blog"]), {})).get("title") or post["blog"],
            unreachable_since=blog.get("unreachable_since"),
            author=post["author"],
            tags=post["tags"],
            score=round(hit["_score"] or 0.0, 3),
        )
        for hit in hits
    ]


def visible(store: Store, meaning: Meaning) -> Json:
    """The matching posts of blogs that may be shown, each score multiplied by its blog's weight."""
    hidden: list[str] = []
    by_weight: dict[float, list[str]] = defaultdict(list)
    for blog in _blogs(store, _DEMOTED, "hidden", "weight"):
        (hidden if blog["hidden"] else by_weight[round(blog["weight"], 2)]).append(blog["key"])
    limits = [post_queries.on_sites(meaning.query, "blog")]
    # A language is the blog's here, as it is in the search for blogs.
    if conditions := of_blogs(meaning.query):
        wanted = _blogs(store, {"bool": {"filter": conditions}})
        limits.append(post_queries.one_of("blog", [blog["key"] for blog in wanted]))
    unwanted = post_queries.one_of("blog", hidden)
    query = {"bool": {"must": post_queries.matching(meaning), "filter": limits, "must_not": unwanted}}
    weights = [{"filter": post_queries.one_of("blog", keys), "weight": w} for w, keys in by_weight.items()]
    return {"function_score": {"query": query, "functions": weights}} if weights else query


def post_hit(post: Json, previewer: Previewer) -> PostHit:
    preview, highlights = previewer.preview(post["text"])
    return PostHit(
        url=post["url"],
        title=post["title"],
        published=post["published"],
        preview=preview,
        highlights=highlights,
    )


def paging(search: Search) -> Json:
    return {"from": (search.page - 1) * search.size, "size": search.size, "track_total_hits": True}


def _among(meaning: Meaning, keys: Sequence[str]) -> Json:
    return {"bool": {"must": post_queries.matching(meaning), "filter": post_queries.one_of("blog", keys)}}


def _blogs(store: Store, query: Json, *fields: str) -> list[Json]:
    """Keys and `fields`, by an aggregation, which the engine caches until a blog changes."""
    blogs: list[Json] = []
    others = ({field: {"terms": {"field": field, "missing_bucket": True}}} for field in fields)
    page: Json = {"size": _KEYS_A_PAGE, "sources": [{"key": {"terms": {"field": "key"}}}, *others]}
    while True:
        body = {"size": 0, "query": query, "aggs": {"keys": {"composite": page}}}
        found = store.search("blogs", body)["aggregations"]["keys"]
        blogs += (bucket["key"] for bucket in found["buckets"])
        if len(found["buckets"]) < _KEYS_A_PAGE:
            return blogs
        page = page | {"after": found["after_key"]}
