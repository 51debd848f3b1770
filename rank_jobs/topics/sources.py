"""What the topic job reads from the indices."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.text.analysis import terms
from rank_jobs.trust import Citation

BLOG_FIELDS = (
    *("key", "url", "title", "description", "feed_url", "language", "last_post"),
    *("post_count", "revision", "cited_by", "weight", "hidden", "partly_read"),
)
POSTS_A_BATCH = 500
LONGEST_TEXT = 500

Anchors = Counter[str]  # For each term in the links to one blog, how many sites use it.


def blog_facts(document: Json) -> Json:
    """A blog document with every field present, as it may not be before the first job has run."""
    facts: Json = {field: document.get(field) for field in BLOG_FIELDS}
    weight = facts["weight"]
    return facts | {
        "title": (facts["title"] or facts["key"])[:LONGEST_TEXT],
        "description": (facts["description"] or "")[:LONGEST_TEXT],
        "cited_by": facts["cited_by"] or 0,
        "weight": 1.0 if weight is None else round(weight, 2),
        "hidden": bool(facts["hidden"]),
        "partly_read": bool(facts["partly_read"]),
    }


def read_blogs(store: Store) -> dict[str, Json]:
    store.refresh("blogs")
    hits = store.scan("blogs", HAS_POSTS, BLOG_FIELDS)
    return {hit["_source"]["key"]: blog_facts(hit["_source"]) for hit in hits}


def read_posts(
    store: Store, blogs: Mapping[str, Json], fields: Sequence[str]
) -> Iterator[tuple[str, list[Json]]]:
    """Each blog's posts, in a fixed order. The engine reads the next batch while this one is worked on."""

    def fetch(keys: list[str]) -> list[tuple[str, list[Json]]]:
        posts = defaultdict(list)
        hits = store.scan("posts", {"terms": {"blog": keys}}, ["blog", *fields])
        for hit in sorted(hits, key=lambda hit: hit["_id"]):
            posts[hit["_source"]["blog"]].append(hit["_source"])
        return sorted(posts.items())

    store.refresh("posts")  # After the blogs were read, so the posts are at least as new as the revisions.
    with ThreadPoolExecutor(1) as pool:
        previous = None
        for keys in _batches(blogs):
            upcoming = pool.submit(store.patiently, partial(fetch, keys))
            yield from previous.result() if previous else ()
            previous = upcoming
        yield from previous.result() if previous else ()


def anchors_by_blog(citations: Iterable[Citation]) -> dict[str, Anchors]:
    """A site counts once for a term, however it repeats or spells it."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for citation in citations:
        found[citation.target][citation.source_site].update(terms(" ".join(citation.anchors)).split())
    return {key: Counter(chain.from_iterable(sites.values())) for key, sites in found.items()}


def _batches(blogs: Mapping[str, Json]) -> Iterator[list[str]]:
    keys, posts = [], 0
    for key in sorted(blogs):
        keys.append(key)
        posts += blogs[key]["post_count"]
        if posts >= POSTS_A_BATCH:
            yield keys
            keys, posts = [], 0
    if keys:
        yield keys
