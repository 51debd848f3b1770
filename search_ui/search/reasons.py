"""Why each blog is listed, counted from its posts at the time of the search, and the posts to show."""

from collections.abc import Sequence

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from blogspider.model.learned import profile_of
from blogspider.model.records import Json
from blogspider.terminal import counted
from blogspider.text.analysis import squeezed
from search_ui.search import post_queries, posts
from search_ui.search.cards import Found
from search_ui.search.fit import fit_of
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import BlogHit, Period, Why

POSTS_A_BLOG = 3
RELATED_SHOWN = 3

# The whole source, since the engine takes longer to pick fields from it than to send it.
_BEST = {"top_hits": {"size": POSTS_A_BLOG, "sort": post_queries.BEST_FIRST}}
_YEARS = {"date_histogram": {"field": "day", "calendar_interval": "year", "min_doc_count": 1}}


def explain(store: Store, meaning: Meaning, blogs: Sequence[Found]) -> list[BlogHit]:
    keys = [blog.card.key for blog in blogs]
    labelled = post_queries.mentioning_in(meaning, post_queries.LABEL_FIELDS)
    counts = {"tagged": {"filter": labelled if meaning.concepts else {"match_none": {}}}, "years": _YEARS}
    matched = _by_blog(store, post_queries.matching(meaning), keys, counts)

    # The rest were found by a related topic, by name or by a link's text.
    unmatched = (doc_id(key) for key in keys if key not in matched)
    rest = store.get_many("topics", unmatched, ["key", "profile", "name_terms"]).values()
    related = {blog["key"]: _related_topics(meaning, blog) for blog in rest}
    called = {blog["key"] for blog in rest if _is_called(meaning, set(blog["name_terms"].split()))}
    nearest = post_queries.about_any({term for topics in related.values() for term in topics})
    shown = matched | _by_blog(store, post_queries.any_of([nearest, {"match_all": {}}]), list(related), {})

    name, previewer = squeezed(meaning.query.name), Previewer(meaning.terms())
    hits = []
    for card, cited_by, names in blogs:
        facts, topics = matched.get(card.key), related.get(card.key, {})
        why = _why(
            posts=facts["doc_count"] if facts else 0,
            of=card.post_count,
            tagged=facts["tagged"]["doc_count"] if facts else 0,
            cited_by=cited_by,
            related=list(topics.values()),
            named=name in names or card.key == meaning.query.address,
            called=card.key in called,
        )
        years = facts["years"]["buckets"] if facts else []
        best = shown[card.key]["best"]["hits"]["hits"] if card.key in shown else []
        hits.append(
            BlogHit(
                **msgspec.structs.asdict(card),
                fit=fit_of(card.score),
                why=why,
                history=[Period(int(year["key_as_string"][:4]), year["doc_count"]) for year in years],
                posts=[
                    posts.post_hit(hit["_source"], Previewer(topics) if topics else previewer) for hit in best
                ],
            )
        )
    return hits


def _by_blog(store: Store, query: Json, keys: list[str], counts: Json) -> dict[str, Json]:
    if not keys:
        return {}
    within = {"bool": {"must": query, "filter": {"terms": {"blog": keys}}}}
    reply = store.search("posts", post_queries.by_blog(within, len(keys), counts | {"best": _BEST}))
    return {blog["key"]: blog for blog in reply["aggregations"]["blogs"]["buckets"]}


def _related_topics(meaning: Meaning, blog: Json) -> dict[str, str]:
    """The blog's main topics that are closest to the query, as term and label."""
    wanted = [term for concept in meaning.concepts for term in concept.signs]
    labels = {topic.term: topic.label for topic in profile_of(blog) if topic.posts > 1}
    closest = [term for term in wanted if term in labels][:RELATED_SHOWN]
    return {term: labels[term] for term in closest}


def _is_called(meaning: Meaning, name_terms: set[str]) -> bool:
    """Whether the query's words are in the blog's name or in the links to it."""
    return bool(meaning.concepts) and all(
        any(name_terms.issuperset(way.split()) for way in meaning.spellings(concept))
        for concept in meaning.concepts
    )


def _why(
    *, posts: int, of: int, tagged: int, cited_by: int, related: list[str], named: bool, called: bool
) -> Why:
    of = max(of, posts)  # A crawl may have added posts since the last ranking.
    reasons = ["has this name"] if named else []
    if posts:
        reasons.append(f"{posts:,} of {counted(of, 'post')}")
    elif related:
        reasons.append("writes about " + " · ".join(related))
    elif not named:
        reasons.append("named or linked with these words" if called else f"0 of {counted(of, 'post')}")
    if tagged:
        reasons.append("tagged once" if tagged == 1 else f"tagged {tagged:,} times")
    if cited_by:
        reasons.append(f"cited by {counted(cited_by, 'blog')}")
    text = ", ".join(reasons)
    return Why(posts=posts, of=of, tagged=tagged, cited_by=cited_by, related=related, named=named, text=text)
