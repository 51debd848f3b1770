"""What has become of a site: how its crawl went, and how it was judged. Every screen shows this record."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import HAS_POSTS, enclosing_keys, find_blog
from blogspider.index.store import Store
from blogspider.model.absence import Stage
from blogspider.model.grounds import Ground
from blogspider.model.records import Json
from blogspider.model.unicode import normalized
from blogspider.model.urls import host_of, site_of, url_key
from blogspider.model.verdicts import command_of
from blogspider.model.visibility import SUSPECT_SCORE
from search_ui.neighbours import Neighbours, neighbours

Standing = Literal[
    "ordinary", "allowed", "demoted", "hidden", "spam", "mirror", "blocked", "removed", "moved", "empty",
    "uncrawled",
]  # fmt: skip
Group = Literal["failing", "suspects", "hidden", "demoted", "mirrors", "empty", "verdicts", "all"]

PAGE_SIZE = 50

_HIDDEN = {"term": {"hidden": True}}
_MIRROR = {"exists": {"field": "mirror_of"}}
_RULED = {"terms": {"verdict": ["block", "remove"]}}
# Injected posts come first, since they are proven and the blog's author should hear of them.
_WORST_FIRST = [{"injected_posts": "desc"}, {"spam_score": "desc"}, "key"]
_GROUPS: dict[Group, Json] = {
    "failing": {"terms": {"state": ["failing", "closed"]}},
    "suspects": {
        "bool": {
            "filter": HAS_POSTS,
            "should": [
                {"range": {"spam_score": {"gte": SUSPECT_SCORE}}},
                {"range": {"injected_posts": {"gt": 0}}},
            ],
            "minimum_should_match": 1,
            "must_not": [_HIDDEN, {"exists": {"field": "verdict"}}],
        }
    },
    "hidden": {"bool": {"filter": _HIDDEN, "must_not": [_MIRROR, _RULED, {"term": {"state": "removed"}}]}},
    "demoted": {"bool": {"filter": [HAS_POSTS, {"range": {"weight": {"lt": 1}}}], "must_not": _HIDDEN}},
    "mirrors": _MIRROR,
    "empty": {"bool": {"filter": {"term": {"state": "done"}}, "must_not": HAS_POSTS}},
    "all": HAS_POSTS,
}


class Site(msgspec.Struct, kw_only=True):
    """`standing` sums up the judgement, and `state` the crawl. `weight` scales the blog's scores."""

    key: str
    url: str
    site: str
    title: str = ""
    feed_url: str | None = None
    language: str | None = None
    post_count: int = 0
    last_post: str | None = None
    state: str | None = None
    partly_read: bool = False
    unreachable_since: str | None = None
    problem: str | None = None
    problem_kind: str | None = None
    failures: int = 0
    checked_at: str | None = None
    next_check: str | None = None
    moved_to: str | None = None
    standing: Standing = "ordinary"
    verdict: str | None = None
    hidden: bool = False
    weight: float = 1.0
    is_spam: bool = False
    spam_score: float = 0.0
    injected_posts: int = 0
    spam_signals: list[str] = []
    mirror_of: str | None = None
    mirror_grade: str | None = None
    grounds: list[Ground] = []


class Sites(msgspec.Struct):
    sites: list[Site]


class SiteGroup(Sites):
    """One page of a group, and the size of every group. Suspects have `neighbours`, by site."""

    total: int
    page: int
    size: int
    counts: dict[Group, int]
    neighbours: dict[str, Neighbours]


def site_from(blog: Json) -> Site:
    site = msgspec.convert({name: value for name, value in blog.items() if value is not None}, Site)
    site.standing = _standing(site)
    site.partly_read &= site.post_count > 0  # The crawler says so of a blog that it has not begun, too.
    return site


def _standing(site: Site) -> Standing:
    """The first that holds."""
    standings: dict[Standing, object] = {
        "removed": site.verdict in ("remove", "remove_post"),
        "blocked": site.verdict == "block",
        "moved": site.state == "moved",
        "mirror": site.hidden and site.mirror_of,
        "spam": site.is_spam,
        "uncrawled": site.state in (None, "removed"),
        "empty": not site.post_count,
        "hidden": site.hidden,
        "allowed": site.verdict == "allow",
        "demoted": site.weight < 1,
    }
    return next((standing for standing, holds in standings.items() if holds), "ordinary")


def known_sites(store: Store, keys: Iterable[str]) -> dict[str, Site]:
    """Those that were crawled or given a verdict, by key."""
    ids = [doc_id(key) for key in keys]
    blogs, verdicts = store.get_many("blogs", ids, Site.__struct_fields__), store.get_many("verdicts", ids)
    found = (_ruled(blogs.get(id), verdicts.get(id)) for id in ids if id in blogs or id in verdicts)
    return {blog["key"]: site_from(blog) for blog in found}


def find_site(store: Store, address: str) -> Json | None:
    """The document of the blog at an address as a person types it. A site may be known without one."""
    if not host_of(address):
        return None
    if blog := find_blog(store, address):
        return _ruled(blog, store.get("verdicts", doc_id(blog["key"])))
    if verdicts := store.get_many("verdicts", map(doc_id, enclosing_keys(url_key(address)))):
        return _ruled(None, next(iter(verdicts.values())))
    site = site_of(address)
    if store.count("links", {"term": {"target_site": site}}):
        return {"key": site, "site": site, "url": f"https://{site}/"}
    return None


def has_opted_out(blog: Json) -> bool:
    """Other hidden blogs can be read on their own pages. Of this one, only the standing is shown."""
    return bool(blog.get("absence") and blog["absence"]["stage"] == Stage.OPTED_OUT)


def _ruled(blog: Json | None, verdict: Json | None) -> Json:
    """A verdict may come before the crawl, and the blog's document learns of it only when it is ranked."""
    if not verdict:
        return blog or {}
    uncrawled = {"key": verdict["key"], "site": site_of(verdict["key"]), "url": verdict["url"]}
    return (blog or uncrawled) | {"verdict": command_of(verdict["verdict"])}


def _holding(text: str) -> Json:
    """Sites with `text` in their title, or in their address however that is spelled."""
    text = normalized("NFC", text.strip())
    typed = {"title": text, "key": re.sub(r"^(https?://)?(www\.)?|/$", "", text, flags=re.IGNORECASE)}
    patterns = {field: "*" + re.sub(r"[\\*?]", r"\\\g<0>", part) + "*" for field, part in typed.items()}
    ways = [
        {"wildcard": {field: {"value": each, "case_insensitive": True}}} for field, each in patterns.items()
    ]
    return {"bool": {"should": ways}} if text else {"match_all": {}}


def site_group(store: Store, group: Group, page: int, size: int = PAGE_SIZE, find: str = "") -> SiteGroup:
    """With `find`, every group is narrowed to the sites whose title or address holds it."""
    paging = {"query": _holding(find), "from": (page - 1) * size, "size": size}
    order = _WORST_FIRST if group == "suspects" else ["key"]
    listed = {"post_filter": _GROUPS.get(group, {"match_none": {}}), "sort": order, "_source": ["key"]}
    # A post that was taken down has a verdict for each of its aliases.
    newest = {"collapse": {"field": "url"}, "sort": [{"decided_at": "desc"}, "key"]}
    blogs, verdicts = store.search_many(
        [
            ("blogs", paging | listed | {"aggs": {"groups": {"filters": {"filters": _GROUPS}}}}),
            ("verdicts", paging | newest | {"aggs": {"urls": {"cardinality": {"field": "url"}}}}),
        ]
    )
    counts = {name: each["doc_count"] for name, each in blogs["aggregations"]["groups"]["buckets"].items()}
    counts["verdicts"] = verdicts["aggregations"]["urls"]["value"]
    hits = [hit["_source"] for hit in (verdicts if group == "verdicts" else blogs)["hits"]["hits"]]
    known = known_sites(store, (hit["key"] for hit in hits))
    sites = [
        site_from(_ruled(None, hit)) if hit.get("verdict") == "remove_post" else known.get(hit["key"])
        for hit in hits
    ]
    found = list(filter(None, sites))
    around = neighbours(store, [site.site for site in found if group == "suspects"])
    return SiteGroup(found, counts[group], page, size, counts, around)
