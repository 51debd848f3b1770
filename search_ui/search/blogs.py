"""The search for blogs."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from blogspider.errors import NothingIndexed
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from blogspider.model.progress import Progress
from blogspider.model.records import Json
from search_ui.search import blog_queries, cards, evidence, posts
from search_ui.search.cards import Found
from search_ui.search.evidence import Evidence
from search_ui.search.fit import fit_of, fitting, marking_fits
from search_ui.search.meaning import Meaning
from search_ui.search.results import MAX_DEPTH, Fit, Search


class Ranked(NamedTuple):
    total: int
    fits: int
    blogs: list[Found]
    fit: Mapping[str, Fit]  # By key, for `blogs`.
    evidence: Evidence


def rank(store: Store, meaning: Meaning, search: Search) -> Ranked:
    """The default ranker lists mentions last. The other two are for comparison, and keep their order."""
    worth = evidence.gather(store, meaning)
    ranker = "interest" if meaning.asks_for_similar else search.ranker
    end = search.page * search.size
    # Where the order is that of the interest, the first blogs of each list are all that a page can need.
    is_site_list = not meaning.subjects and not meaning.asks_for_similar
    by_interest = ranker == "interest" and not meaning.is_conditional and not is_site_list
    depth = end if by_interest else MAX_DEPTH
    fits = None
    if ranker == "bm25":
        listed = _by_best_post(store, meaning)
    elif ranker == "trank":
        listed = _list(store, blog_queries.by_trank(meaning, worth), depth)
    elif not by_interest:
        listed = _list(store, blog_queries.by_interest(meaning, worth), depth)
    elif search.mentions:
        listed = _list(store, marking_fits(blog_queries.by_interest(meaning, worth), meaning, worth), depth)
        fits = _fits_among(listed, meaning)
    else:
        listed = fits = _list(store, fitting(meaning, worth), depth)
    fits = fits or _list(store, fitting(meaning, worth), depth)
    interest = {blog.card.key: blog.card.score for blog in fits.blogs}
    fitted = fits.blogs if by_interest else [blog for blog in listed.blogs if blog.card.key in interest]
    mentions = [blog for blog in listed.blogs if blog.card.key not in interest]
    ordered = fitted + mentions if ranker == "interest" else listed.blogs
    page = (ordered if search.mentions else fitted)[end - search.size : end]
    count = fits.total if by_interest else len(fitted)
    fit = {blog.card.key: fit_of(meaning, interest.get(blog.card.key, 0)) for blog in page}
    return Ranked(listed.total if search.mentions else count, count, page, fit, worth)


def count_fits(store: Store, meanings: Sequence[Meaning]) -> list[int]:
    """For each, the number of fits that its search has."""

    def counting(meaning: Meaning) -> tuple[str, Json]:
        is_whole = all(subject.is_scored_whole for subject in meaning.subjects) and not meaning.is_conditional
        worth = {} if is_whole else evidence.gather(store, meaning)
        return "topics", {"query": fitting(meaning, worth), "size": 0, "track_total_hits": True}

    return [reply["hits"]["total"]["value"] for reply in store.search_many(list(map(counting, meanings)))]


def progress_or_ranked(store: Store) -> Progress | None:
    """For a search that found nothing: the running crawl, or else an error if there is nothing to search."""
    if not (progress := read_progress(store)) and not store.count("topics"):
        if store.count("posts"):
            raise NothingIndexed("The posts are not ranked yet. Run: blogspider rank")
        raise NothingIndexed
    return progress


class _Listed(NamedTuple):
    total: int
    blogs: list[Found]
    may_fit: Set[str] = frozenset()  # The keys of those that `marking_fits` marked.


def _list(store: Store, query: Json, size: int) -> _Listed:
    body = {"query": query, "sort": cards.BEST_FIRST, "size": size, "track_total_hits": True, **cards.FETCH}
    reply = store.search("topics", body)["hits"]
    blogs = [cards.found(hit, hit["_score"]) for hit in reply["hits"]]
    marked = (blog for blog, hit in zip(blogs, reply["hits"], strict=True) if hit.get("matched_queries"))
    return _Listed(reply["total"]["value"], blogs, {blog.card.key for blog in marked})


def _fits_among(listed: _Listed, meaning: Meaning) -> _Listed | None:
    """All the fits, which spares a second search. None if more may follow, or if a name adds to a score."""
    high = [blog for blog in listed.blogs if fit_of(meaning, blog.card.score) != "mention"]
    if len(high) == len(listed.blogs) < listed.total or any(blog.is_named(meaning.query) for blog in high):
        return None
    fits = [blog for blog in high if blog.card.key in listed.may_fit]
    return _Listed(len(fits), fits)


def _by_best_post(store: Store, meaning: Meaning) -> _Listed:
    body = {
        "query": posts.visible(store, meaning),
        "collapse": {"field": "blog"},
        "sort": [{"_score": "desc"}, {"blog": "asc"}],
        "_source": False,
        "size": MAX_DEPTH,
        "aggs": {"blogs": {"cardinality": {"field": "blog"}}},
    }
    reply = store.search("posts", body)
    scores = {hit["fields"]["blog"][0]: hit["_score"] for hit in reply["hits"]["hits"]}
    wanted = {"query": blog_queries.among(scores), "sort": ["key"], "size": len(scores), **cards.FETCH}
    hits = {hit["sort"][0]: hit for hit in store.search("topics", wanted)["hits"]["hits"]}
    blogs = [cards.found(hits[key], score) for key, score in scores.items() if key in hits]
    return _Listed(reply["aggregations"]["blogs"]["value"], blogs)
