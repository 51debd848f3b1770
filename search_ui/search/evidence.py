"""For conditions that must hold within one post: how many such posts each blog has."""

from collections.abc import Sequence
from dataclasses import replace

from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.search import post_queries
from search_ui.search.meaning import Evidence, Meaning
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import ALL_FIELDS, HEADLINE_FIELDS

CANDIDATE_BLOGS = 2000


def gather(store: Store, meanings: Sequence[Meaning]) -> list[Evidence]:
    """Of the words alone, for those that need it. The blogs' scores have the synonyms' posts already."""
    typed = (replace(m, subjects=[replace(each, neighbours=[]) for each in m.subjects]) for m in meanings)
    replies = iter(store.search_many([("posts", _counting(each)) for each in typed if each.needs_evidence]))
    return [_evidence(next(replies)) if meaning.needs_evidence else {} for meaning in meanings]


def within_limits(store: Store, meaning: Meaning) -> Evidence:
    """Of all the posts that match, if the query has limits on them."""
    return (
        _evidence(store.search("posts", _counting(meaning))) if meaning.is_conditional else meaning.evidence
    )


def _counting(meaning: Meaning) -> Json:
    tiers = {
        "together": {"filter": post_queries.mentioning_in(meaning, ALL_FIELDS, together=True)},
        "headline": {"filter": post_queries.mentioning_in(meaning, HEADLINE_FIELDS)},
    }
    limits = [post_queries.matching(meaning), post_queries.on_sites(meaning.query, "blog")]
    return post_queries.by_blog({"bool": {"filter": limits}}, CANDIDATE_BLOGS, tiers)


def _evidence(reply: Json) -> Evidence:
    return {
        blog["key"]: _worth(blog["doc_count"], blog["together"]["doc_count"], blog["headline"]["doc_count"])
        for blog in reply["aggregations"]["blogs"]["buckets"]
    }


def _worth(posts: int, together: int, headline: int) -> float:
    worth = PARAMETERS.somewhere * posts + PARAMETERS.together * together + PARAMETERS.headline * headline
    return worth * (posts - PARAMETERS.best_post_discount) / posts
