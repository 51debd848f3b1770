"""For conditions that must hold within one post: how many such posts each blog has."""

from blogspider.index.store import Store
from search_ui.search import post_queries
from search_ui.search.meaning import Meaning
from search_ui.search.post_queries import ALL_FIELDS, HEADLINE_FIELDS

CANDIDATE_BLOGS = 2000

# What a matching post is worth, and what is added if the words stand together, or in its title or tags.
SOMEWHERE, TOGETHER, HEADLINE = 0.1, 0.2, 0.7


def gather(store: Store, meaning: Meaning) -> dict[str, float]:
    """For the blogs with the most matching posts, how many posts these are worth."""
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
    """As in the rank jobs, one post is all but left out."""
    return (SOMEWHERE * posts + TOGETHER * together + HEADLINE * headline) * (posts - 0.9) / posts
