"""The search for blogs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from blogspider.errors import NothingIndexed
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from blogspider.model.progress import Progress
from blogspider.model.records import Json
from search_ui.search import blog_queries, cards, evidence, posts
from search_ui.search.cards import Found
from search_ui.search.evidence import Evidence
from search_ui.search.fit import fit_of, fitting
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
    searches = [_listing(fitting(meaning, worth), depth)]
    if ranker != "bm25" and (search.mentions or not by_interest):
        scoring = blog_queries.by_trank if ranker == "trank" else blog_queries.by_interest
        searches.append(_listing(scoring(meaning, worth), depth))
    lists = [_listed(reply) for reply in store.search_many(searches)]
    fits, listed = lists[0], _by_best_post(store, meaning) if ranker == "bm25" else lists[-1]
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


def _listing(query: Json, size: int) -> tuple[str, Json]:
    return "topics", {
        "query": query,
        "sort": cards.BEST_FIRST,
        "size": size,
        "track_total_hits": True,
        **cards.FETCH,
    }


def _listed(reply: Json) -> _Listed:
    hits = reply["hits"]
    return _Listed(hits["total"]["value"], [cards.found(hit, hit["_score"]) for hit in hits["hits"]])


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
    wanted = {"query": blog_queries.among(scores), "size": len(scores), **cards.FETCH}
    hits = {hit["fields"]["key"][0]: hit for hit in store.search("topics", wanted)["hits"]["hits"]}
    blogs = [cards.found(hits[key], score) for key, score in scores.items() if key in hits]
    return _Listed(reply["aggregations"]["blogs"]["value"], blogs)
