"""The search for posts."""

from collections import defaultdict

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.search import post_queries
from search_ui.search.blog_queries import ACTIVE
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import FoundPost, PostHit, Search

_FIELDS = ["url", "title", "published", "text", "blog", "blog_url", "author", "tags"]
_KEYS_A_PAGE = 10_000
_DEMOTED = post_queries.any_of([{"term": {"hidden": True}}, {"range": {"weight": {"lt": 1}}}])


def find(
    store: Store, meaning: Meaning, search: Search, blog: str | None, newest_first: bool
) -> tuple[int, list[FoundPost]]:
    query = visible(store, meaning) if blog is None else _limited(meaning, [{"term": {"blog": blog}}], [])
    order = post_queries.NEWEST_FIRST if newest_first else post_queries.BEST_FIRST
    hits = store.search("posts", {"query": query, "_source": _FIELDS, "sort": order} | paging(search))["hits"]
    blogs = store.get_many("blogs", {doc_id(hit["_source"]["blog"]) for hit in hits["hits"]}, ["title"])
    previewer = Previewer(meaning.terms())
    found = [
        FoundPost(
            **msgspec.structs.asdict(post_hit(post := hit["_source"], previewer)),
            blog_url=post["blog_url"],
            blog_title=blogs.get(doc_id(post["blog"]), {}).get("title") or post["blog"],
            author=post["author"],
            tags=post["tags"],
            score=round(hit["_score"] or 0.0, 3),
        )
        for hit in hits["hits"]
    ]
    return hits["total"]["value"], found


def visible(store: Store, meaning: Meaning) -> Json:
    """The matching posts of blogs that may be shown, each score multiplied by its blog's weight."""
    hidden: list[str] = []
    by_weight: dict[float, list[str]] = defaultdict(list)
    for blog in _blogs(store, _DEMOTED, "hidden", "weight"):
        (hidden if blog["hidden"] else by_weight[round(blog["weight"], 2)]).append(blog["key"])
    wanted = []
    if meaning.query.active:
        wanted.append(post_queries.one_of("blog", [blog["key"] for blog in _blogs(store, ACTIVE)]))
    query = _limited(meaning, wanted, [post_queries.one_of("blog", hidden)])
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


def _limited(meaning: Meaning, wanted: list[Json], unwanted: list[Json]) -> Json:
    limits = [post_queries.on_sites(meaning.query, "blog"), *wanted]
    if meaning.query.language:
        limits.append({"term": {"language": meaning.query.language}})
    return {"bool": {"must": post_queries.matching(meaning), "filter": limits, "must_not": unwanted}}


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
