"""The search for blogs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from blogspider.errors import NothingIndexed
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from blogspider.model.progress import Progress
from blogspider.model.records import Json
from search_ui.search import blog_queries, cards, evidence, feedback, fit, posts
from search_ui.search.cards import Found, Hit
from search_ui.search.fit import Fitting
from search_ui.search.meaning import Meaning
from search_ui.search.results import MAX_DEPTH, Fit, Search

FIRST_HITS = 60  # Most topics have fewer fits, and so need no second search.


class Listed(NamedTuple):
    total: int
    hits: list[Hit]


class Judged(NamedTuple):
    """The blogs on a query's topic, whatever its limits on posts."""

    meaning: Meaning  # With its evidence and its sense.
    listed: Listed
    fits: list[Fitting]


class Ranked(NamedTuple):
    total: int
    fits: int
    blogs: list[Found]
    fit: Mapping[str, Fit]  # By key, for `blogs`.


def judge(store: Store, meanings: Sequence[Meaning], depth: int = 0) -> list[Judged]:
    """For each, all of its fits and at least `depth` hits. Several share their round trips."""
    gathered = evidence.gather(store, [meaning.without_limits() for meaning in meanings])
    meanings = [replace(meaning, evidence=worth) for meaning, worth in zip(meanings, gathered, strict=True)]
    meanings = [replace(m, near_blogs=fit.near_blogs(m)) for m in feedback.with_senses(store, meanings)]
    queries = [
        fit.marking(blog_queries.by_interest(meaning.without_limits()), meaning) for meaning in meanings
    ]
    judged = []
    for meaning, query, listed in zip(
        meanings, queries, _list(store, queries, depth + FIRST_HITS), strict=True
    ):
        is_cut = len(listed.hits) < min(listed.total, MAX_DEPTH)
        if is_cut and listed.hits[-1].score >= fit.least_interest(meaning):
            (listed,) = _list(store, [query], MAX_DEPTH)
        judged.append(Judged(meaning, listed, fit.fits_among(listed.hits, meaning)))
    return judged


def with_near_posts(store: Store, judged: Judged) -> Judged:
    """In a blog that fits by its meaning, the posts on the nearest topics match too."""
    keys = [each.hit.key for each in judged.fits if each.by_meaning]
    if not keys:
        return judged
    topics = feedback.near_topics(store, judged.meaning)
    return judged._replace(meaning=replace(judged.meaning, near_blogs=keys, near_topics=topics))


def rank(store: Store, judged: Judged, search: Search) -> Ranked:
    """The default ranker lists mentions last. The other two are for comparison, and keep their order."""
    meaning, fits = judged.meaning, {each.hit.key: each.fit for each in judged.fits}
    ranker = "interest" if meaning.asks_for_similar else search.ranker
    if ranker == "interest" and (meaning.says_nothing or not meaning.is_conditional):
        listed, fitted = judged.listed, [each.hit for each in judged.fits]
    else:
        listed = _by_best_post(store, meaning) if ranker == "bm25" else _within_limits(store, meaning, ranker)
        fitted = [hit for hit in listed.hits if hit.key in fits]
    mentions = [hit for hit in listed.hits if hit.key not in fits]
    ordered = fitted + mentions if ranker == "interest" else listed.hits
    end = search.page * search.size
    page = [hit.found for hit in (ordered if search.mentions else fitted)[end - search.size : end]]
    count = listed.total if meaning.is_site_list and len(fitted) == len(listed.hits) else len(fitted)
    fit_by_key = {blog.card.key: fits.get(blog.card.key, "mention") for blog in page}
    return Ranked(listed.total if search.mentions else count, count, page, fit_by_key)


def progress_or_ranked(store: Store) -> Progress | None:
    """For a search that found nothing: the running crawl, or else an error if there is nothing to search."""
    if not (progress := read_progress(store)) and not store.count("topics"):
        if store.count("posts"):
            raise NothingIndexed("The posts are not ranked yet. Run: blogspider rank")
        raise NothingIndexed
    return progress


def _within_limits(store: Store, meaning: Meaning, ranker: str) -> Listed:
    matching = evidence.within_limits(store, meaning)
    scoring = blog_queries.by_trank if ranker == "trank" else blog_queries.by_matching_posts
    return _list(store, [scoring(meaning, matching)], MAX_DEPTH)[0]


def _list(store: Store, queries: Sequence[Json], size: int) -> list[Listed]:
    body = {
        "sort": blog_queries.BEST_FIRST,
        "size": min(size, MAX_DEPTH),
        "track_total_hits": True,
        **cards.FETCH,
    }
    replies = store.search_many([("topics", body | {"query": query}) for query in queries])
    return [Listed(r["hits"]["total"]["value"], list(map(Hit.of, r["hits"]["hits"]))) for r in replies]


def _by_best_post(store: Store, meaning: Meaning) -> Listed:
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
    ranked = {hit.key: hit for hit in _list(store, [blog_queries.among(scores)], len(scores))[0].hits}
    hits = [ranked[key]._replace(score=score) for key, score in scores.items() if key in ranked]
    return Listed(reply["aggregations"]["blogs"]["value"], hits)
