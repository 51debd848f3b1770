"""Why each blog is listed, counted from its posts at the time of the search, and the posts to show."""

from msgspec.structs import asdict

from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from blogspider.terminal import counted
from search_ui.search import post_queries, posts
from search_ui.search.blogs import Ranked
from search_ui.search.cards import Found
from search_ui.search.indirect_reasons import RELATED_SHOWN, Reason, indirect_reasons
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import Basis, BlogHit, Fit, NoFit, Period, Ranker, Why

POSTS_A_BLOG = 3
POSTS_A_MENTION = 1  # Beside blogs that fit. Loading the posts is the slowest part of a search.
SHARE_TO_EXPLAIN = 0.5  # With so many of its posts matching, a reader expects a blog to fit.

_YEARS = {"date_histogram": {"field": "day", "calendar_interval": "year", "min_doc_count": 1}}
_NO_FIT: dict[NoFit, str] = {
    "demoted": "the blog is ranked far lower",
    "period": "its other posts count too",
    "passing": "too few of its posts centre on it",
}
_WORDING: dict[Basis, str] = {
    "name": "named or linked with these words",
    "longer words": "has the word only within longer ones",
    "outdated": "matched before its posts changed",
}


def with_reasons(store: Store, meaning: Meaning, ranked: Ranked, ranker: Ranker) -> list[BlogHit]:
    keys = [blog.card.key for blog in ranked.blogs]
    are_folded = ranker == "interest" and ranked.fits > 0
    brief = [key for key in keys if are_folded and ranked.fit[key] == "mention"]
    matched = _matching_posts(store, meaning, keys, brief) if keys and not meaning.asks_for_similar else {}
    in_period = _posts_in_period(store, meaning, keys)
    unmatched = [key for key in keys if key not in matched]
    count = POSTS_A_MENTION if set(unmatched) <= set(brief) else POSTS_A_BLOG
    indirect = indirect_reasons(store, meaning, unmatched, _best(count))
    hits, of_matches = [], Previewer(meaning.terms())
    of_near = Previewer(meaning.terms() | meaning.near_terms())
    for blog in ranked.blogs:
        key = blog.card.key
        if facts := matched.get(key):
            best = facts["brief" if key in brief else "full"]["best"]["hits"]["hits"]
            reason = Reason("posts", _near_topics(meaning, facts) if key in meaning.near_blogs else {}, best)
            previewer = of_near if reason.topics else of_matches
        else:
            reason = indirect[key]
            previewer = Previewer(reason.topics) if reason.topics else of_matches
        years = facts["years"]["buckets"] if facts else []
        hits.append(
            BlogHit(
                **asdict(blog.card),
                fit=ranked.fit[key],
                why=_why(meaning, blog, facts, reason, in_period.get(key), ranked.fit[key]),
                history=[Period(int(year["key_as_string"][:4]), year["doc_count"]) for year in years],
                posts=[posts.post_hit(hit["_source"], previewer) for hit in reason.posts],
            )
        )
    return hits


def _matching_posts(store: Store, meaning: Meaning, keys: list[str], brief: list[str]) -> dict[str, Json]:
    """For each blog that has any: their counts, and the best."""

    def best_of(blogs: list[str], count: int) -> Json:
        return {"filter": {"terms": {"blog": blogs}}, "aggs": {"best": _best(count)}}

    aggregations = {
        "tagged": {"filter": post_queries.mentioning_in(meaning, post_queries.LABEL_FIELDS)},
        "years": _YEARS,
        "full": best_of([key for key in keys if key not in brief], POSTS_A_BLOG),
        "brief": best_of(brief, POSTS_A_MENTION),
    }
    if meaning.near_topics and set(meaning.near_blogs) & set(keys):
        each = {topic.term: post_queries.on_any([topic]) for topic in meaning.near_topics}
        aggregations["near"] = {"filters": {"filters": each}}
    within = {"bool": {"must": post_queries.matching(meaning), "filter": {"terms": {"blog": keys}}}}
    reply = store.search("posts", post_queries.by_blog(within, len(keys), aggregations))
    return {blog["key"]: blog for blog in reply["aggregations"]["blogs"]["buckets"]}


def _near_topics(meaning: Meaning, facts: Json) -> dict[str, str]:
    """Those that most of the blog's matching posts have."""
    used = [t for t in meaning.near_topics if facts["near"]["buckets"][t.term]["doc_count"]]
    used.sort(key=lambda topic: -facts["near"]["buckets"][topic.term]["doc_count"])
    return {topic.term: topic.label for topic in used[:RELATED_SHOWN]}


def _posts_in_period(store: Store, meaning: Meaning, keys: list[str]) -> dict[str, int]:
    if not (keys and (period := post_queries.in_period(meaning.query))):
        return {}
    theirs = {"bool": {"filter": [*period, {"terms": {"blog": keys}}]}}
    reply = store.search("posts", post_queries.by_blog(theirs, len(keys), {}))
    return {blog["key"]: blog["doc_count"] for blog in reply["aggregations"]["blogs"]["buckets"]}


def _best(count: int) -> Json:
    """With the whole source, since the engine takes longer to pick fields from it than to send it."""
    return {"top_hits": {"size": count, "sort": post_queries.BEST_FIRST}}


def _why(
    meaning: Meaning, blog: Found, facts: Json | None, reason: Reason, in_period: int | None, fit: Fit
) -> Why:
    matching, tagged = (facts["doc_count"], facts["tagged"]["doc_count"]) if facts else (0, 0)
    of = max(
        in_period or blog.card.post_count, matching
    )  # A crawl may have added posts since the last ranking.
    named = blog.is_named(meaning.query)
    basis, related = ("name", []) if named and not matching else (reason.basis, list(reason.topics.values()))
    parts = ["has this name"] if named else []
    if matching:
        parts.append(f"{matching:,} of {counted(of, 'post')}" + " in that period" * bool(in_period))
        parts += ["counting those on topics such as " + " · ".join(related)] if related else []
    elif related:
        parts.append("writes about " + " · ".join(related) + " in different posts" * (basis == "words"))
    elif not named:
        parts.append(_WORDING[basis])
    if tagged:
        parts.append("tagged once" if tagged == 1 else f"tagged {tagged:,} times")
    if blog.cited_by:
        parts.append(f"cited by {counted(blog.cited_by, 'blog')}")
    no_fit = _no_fit(blog, of) if fit == "mention" and matching >= of * SHARE_TO_EXPLAIN > 0 else None
    parts += [f"only a mention, since {_NO_FIT[no_fit]}"] if no_fit else []
    return Why(
        basis=basis,
        posts=matching,
        of=of,
        tagged=tagged,
        cited_by=blog.cited_by,
        related=related,
        named=named,
        text=", ".join(parts),
        no_fit=no_fit,
    )


def _no_fit(blog: Found, posts_counted: int) -> NoFit:
    if blog.weight < LEAST_FIT_WEIGHT:
        return "demoted"
    return "period" if posts_counted < blog.card.post_count else "passing"
