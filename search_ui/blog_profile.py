"""Everything that the index knows of one site."""

import msgspec

from blogspider.index.store import Store
from search_ui.citations import Citation, citations
from search_ui.errors import NotFound
from search_ui.search import BlogCard, BlogTopic, Searcher
from search_ui.sites import Site, find_site, has_opted_out, site_from

MIRRORS = 50


class Month(msgspec.Struct):
    year: int
    month: int
    posts: int


class BlogProfile(Site, kw_only=True):
    """`history` leaves out months with no posts. `uncounted_links` counts the linking sites with no say."""

    description: str
    first_post: str | None
    cited_by: int
    topics: list[BlogTopic]
    history: list[Month]
    undated: int
    similar: list[BlogCard]
    citations: list[Citation]
    uncounted_links: int
    mirrors: list[Site]


def blog_profile(store: Store, address: str) -> BlogProfile:
    if not (blog := find_site(store, address)):
        raise NotFound("url", "This site has not been crawled, and no crawled blog links to it.")
    site, searcher = site_from(blog), Searcher(store)
    if is_withheld := has_opted_out(blog):
        blog, site.post_count, site.last_post = {}, 0, None
    history, undated = ([], 0) if is_withheld else _history(store, site.key)
    citing, uncounted = citations(store, site)
    return BlogProfile(
        **msgspec.structs.asdict(site),
        description=blog.get("description") or "",
        first_post=blog.get("first_post"),
        cited_by=blog.get("cited_by") or 0,
        topics=[] if is_withheld else searcher.topics_of([site.key]).get(site.key, []),
        history=history,
        undated=undated,
        similar=searcher.similar(site.key) if site.post_count else [],
        citations=citing,
        uncounted_links=uncounted,
        mirrors=_mirrors(store, site.url),
    )


def _history(store: Store, key: str) -> tuple[list[Month], int]:
    months = {"field": "day", "calendar_interval": "month", "format": "yyyy-MM", "min_doc_count": 1}
    counts = {"months": {"date_histogram": months}, "undated": {"missing": {"field": "day"}}}
    found = store.search("posts", {"size": 0, "query": {"term": {"blog": key}}, "aggs": counts})
    history = [
        Month(int(bucket["key_as_string"][:4]), int(bucket["key_as_string"][5:]), bucket["doc_count"])
        for bucket in found["aggregations"]["months"]["buckets"]
    ]
    return history, found["aggregations"]["undated"]["doc_count"]


def _mirrors(store: Store, url: str) -> list[Site]:
    body = {"size": MIRRORS, "query": {"term": {"mirror_of": url}}, "sort": ["key"]}
    return [site_from(hit["_source"]) for hit in store.search("blogs", body)["hits"]["hits"]]
