"""For conditions that must hold within one post: how many such posts each blog has."""

from collections.abc import Mapping
from dataclasses import replace

from blogspider.index.store import Store
from search_ui.search import post_queries
from search_ui.search.meaning import Meaning
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import ALL_FIELDS, HEADLINE_FIELDS

CANDIDATE_BLOGS = 2000

Evidence = Mapping[str, float]  # For each blog with matching posts, how many posts these are worth.


def needs_evidence(meaning: Meaning) -> bool:
    """Whether the query has a condition within one post, which no score of a whole blog can answer."""
    if meaning.says_nothing or meaning.query.limits_posts or meaning.reworded:
        return True
    return any(not subject.is_scored_whole or subject.words[0].words for subject in meaning.subjects)


def gather(store: Store, meaning: Meaning) -> Evidence:
    """For the blogs with the most matching posts, if the query needs it."""
    if not needs_evidence(meaning):
        return {}
    if not meaning.is_conditional:  # The blogs' scores have the synonyms' posts already.
        meaning = replace(meaning, subjects=[replace(each, neighbours=[]) for each in meaning.subjects])
    tiers = {
        "together": {"filter": post_queries.mentioning_in(meaning, ALL_FIELDS, together=True)},
        "headline": {"filter": post_queries.mentioning_in(meaning, HEADLINE_FIELDS)},
    }
    limits = [post_queries.matching(meaning), post_queries.on_sites(meaning.query, "blog")]
    reply = store.search("posts", post_queries.by_blog({"bool": {"filter": limits}}, CANDIDATE_BLOGS, tiers))
    return {
        blog["key"]: _worth(blog["doc_count"], blog["together"]["doc_count"], blog["headline"]["doc_count"])
        for blog in reply["aggregations"]["blogs"]["buckets"]
    }


def _worth(posts: int, together: int, headline: int) -> float:
    worth = PARAMETERS.somewhere * posts + PARAMETERS.together * together + PARAMETERS.headline * headline
    return worth * (posts - PARAMETERS.best_post_discount) / posts
