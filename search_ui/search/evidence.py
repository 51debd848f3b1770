"""What the posts themselves say about each blog: counts for ranking, and the reasons that are shown."""

from collections.abc import Sequence

from blogspider.core.clients import Json
from blogspider.core.store import Store
from blogspider.core.terminal import counted
from search_ui.search import post_queries
from search_ui.search.meaning import Meaning
from search_ui.search.post_queries import ALL_FIELDS, HEADLINE_FIELDS, LABEL_FIELDS
from search_ui.search.previews import Previewer
from search_ui.search.results import PostHit, Why

CANDIDATE_BLOGS = 2000
POSTS_A_BLOG = 3
POST_FIELDS = ["url", "title", "published", "text"]

# What a matching post is worth, and what is added if the words stand together, or in its title or tags.
SOMEWHERE, TOGETHER, HEADLINE = 0.1, 0.2, 0.7


def gather(store: Store, meaning: Meaning) -> dict[str, float]:
    """For the blogs with the most matching posts, how many posts these are worth."""
    tiers = {
        "together": {"filter": post_queries.mentioning_in(meaning, ALL_FIELDS, together=True)},
        "headline": {"filter": post_queries.mentioning_in(meaning, HEADLINE_FIELDS)},
    }
    limits = [post_queries.matching(meaning), post_queries.on_sites(meaning.query, "blog")]
    reply = store.search("posts", _by_blog({"bool": {"filter": limits}}, CANDIDATE_BLOGS, tiers))
    return {
        blog["key"]: SOMEWHERE * blog["doc_count"]
        + TOGETHER * blog["together"]["doc_count"]
        + HEADLINE * blog["headline"]["doc_count"]
        for blog in reply["aggregations"]["blogs"]["buckets"]
    }


def details(store: Store, meaning: Meaning, posts: Json, keys: Sequence[str]) -> dict[str, Json]:
    """For each of these blogs that has any of `posts`: how many, when, and the best of them."""
    if not keys:
        return {}
    facts = {
        "tagged": {"filter": post_queries.mentioning_in(meaning, LABEL_FIELDS)},
        "years": {"date_histogram": {"field": "published", "calendar_interval": "year", "min_doc_count": 1}},
        "best": {"top_hits": {"size": POSTS_A_BLOG, "_source": POST_FIELDS, "sort": post_queries.BEST_FIRST}},
    }
    query = {"bool": {"must": posts, "filter": {"terms": {"blog": list(keys)}}}}
    reply = store.search("posts", _by_blog(query, len(keys), facts))
    return {blog["key"]: blog for blog in reply["aggregations"]["blogs"]["buckets"]}


def post_hit(post: Json, previewer: Previewer) -> PostHit:
    preview, highlights = previewer.preview(post["text"])
    return PostHit(
        url=post["url"],
        title=post["title"],
        published=post["published"],
        preview=preview,
        highlights=highlights,
    )


def why(*, posts: int, of: int, tagged: int, cited_by: int, related: list[str], named: bool) -> Why:
    reasons = ["has this name"] if named else []
    if posts:
        reasons.append(f"{posts:,} of {counted(of, 'post')}")
    elif related:
        reasons.append("writes about " + ", ".join(related))
    elif not named:
        reasons.append("named or linked with these words")
    if tagged:
        reasons.append("tagged once" if tagged == 1 else f"tagged {tagged:,} times")
    if cited_by:
        reasons.append(f"cited by {counted(cited_by, 'blog')}")
    text = ", ".join(reasons)
    return Why(posts=posts, of=of, tagged=tagged, cited_by=cited_by, related=related, named=named, text=text)


def _by_blog(query: Json, size: int, aggregations: Json) -> Json:
    blogs = {"terms": {"field": "blog", "size": size}, "aggs": aggregations}
    return {"size": 0, "track_total_hits": False, "query": query, "aggs": {"blogs": blogs}}
