"""Why each blog is listed, counted from its posts at the time of the search, and the posts to show."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.terminal import counted
from blogspider.text.analysis import squeezed
from search_ui.search import blog_queries, post_queries, posts
from search_ui.search.blogs import Ranked
from search_ui.search.cards import Found
from search_ui.search.lexicon import Lexicon
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import Basis, BlogHit, Period, Why

POSTS_A_BLOG = 3
RELATED_SHOWN = 3

# The whole source, since the engine takes longer to pick fields from it than to send it.
_BEST = {"top_hits": {"size": POSTS_A_BLOG, "sort": post_queries.BEST_FIRST}}
_YEARS = {"date_histogram": {"field": "day", "calendar_interval": "year", "min_doc_count": 1}}
_WORDING: dict[Basis, str] = {
    "name": "named or linked with these words",
    "longer words": "has the word only within longer ones",
    "outdated": "matched before its posts changed",
}


class _Indirect(NamedTuple):
    """The reason for a blog in which no post matches."""

    basis: Basis
    topics: dict[str, str]  # Labels, by term.
    best: list[Json]


def with_reasons(store: Store, meaning: Meaning, ranked: Ranked) -> list[BlogHit]:
    keys = [blog.card.key for blog in ranked.blogs]
    if not keys:
        return []
    counts = {
        "tagged": {"filter": post_queries.mentioning_in(meaning, post_queries.LABEL_FIELDS)},
        "years": _YEARS,
    }
    matched = {}
    if not meaning.asks_for_similar:
        matched = _buckets(store.search(*_by_blog(post_queries.matching(meaning), keys, counts)))
    indirect = _indirect(Lexicon(store), meaning, [key for key in keys if key not in matched])
    hits = []
    for blog in ranked.blogs:
        if facts := matched.get(blog.card.key):
            reason = _Indirect("posts", {}, facts["best"]["hits"]["hits"])
        else:
            reason = indirect[blog.card.key]
        previewer = Previewer(reason.topics or meaning.terms())
        years = facts["years"]["buckets"] if facts else []
        hits.append(
            BlogHit(
                **asdict(blog.card),
                fit=ranked.fit[blog.card.key],
                why=_why(meaning, blog, facts, reason),
                history=[Period(int(year["key_as_string"][:4]), year["doc_count"]) for year in years],
                posts=[posts.post_hit(hit["_source"], previewer) for hit in reason.best],
            )
        )
    return hits


def _indirect(lexicon: Lexicon, meaning: Meaning, keys: Sequence[str]) -> dict[str, _Indirect]:
    if not keys:
        return {}
    words = [word for subject in meaning.subjects for word in subject.words]
    signs = meaning.signs()
    near = [each for subject in meaning.subjects for each, _ in subject.weights()]
    queries = {term: post_queries.spelled(term, post_queries.ALL_FIELDS) for term in signs}
    queries |= {each.term: post_queries.mention(each) for each in near}
    inside = post_queries.spelled(
        " ".join(meaning.terms()), (*post_queries.ALL_FIELDS, "part_terms"), "most_fields"
    )
    counts = {"inside": {"filter": inside}, "terms": {"filters": {"filters": queries or {"": inside}}}}
    anything = post_queries.any_of(
        [post_queries.about_any([*signs][:RELATED_SHOWN]), inside, {"match_all": {}}]
    )
    names = {"bool": {"filter": [blog_queries.among(keys), blog_queries.called(meaning.query)]}}
    counted_posts, named = lexicon.store.search_many(
        [
            _by_blog(anything, keys, counts),
            ("topics", {"query": names, "size": len(keys), "_source": ["key"]}),
        ]
    )
    called = {hit["_source"]["key"] for hit in named["hits"]["hits"]}
    reasons = {key: _Indirect("name" if key in called else "outdated", {}, []) for key in keys}
    labels = {each.term: each.label for each in near}
    for key, blog in _buckets(counted_posts).items():
        found = {term: each["doc_count"] for term, each in blog["terms"]["buckets"].items()}
        apart = (each.words for each in meaning.subjects if all(found[word.term] for word in each.words))
        weights = signs | {each.term: 1 for each in near if len(words) > 1 or each not in words}
        related = sorted(
            filter(found.__getitem__, weights), key=lambda term: -weights[term] * found[term] ** 0.5
        )
        basis, topics = reasons[key].basis, []
        if all_words := next(apart, None):
            basis, topics = "words", [word.term for word in all_words]
        elif related and basis != "name":
            basis, topics = "related", related[:RELATED_SHOWN]
        elif blog["inside"]["doc_count"] and basis != "name":
            basis = "longer words"
        reasons[key] = _Indirect(basis, {term: term for term in topics}, blog["best"]["hits"]["hits"])
    lexicon.fetch({term for reason in reasons.values() for term in reason.topics} - labels.keys())
    return {
        key: reason._replace(topics={term: labels.get(term) or lexicon.label(term) for term in reason.topics})
        for key, reason in reasons.items()
    }


def _by_blog(query: Json, keys: Sequence[str], counts: Json) -> tuple[str, Json]:
    within = {"bool": {"must": query, "filter": {"terms": {"blog": keys}}}}
    return "posts", post_queries.by_blog(within, len(keys), counts | {"best": _BEST})


def _buckets(reply: Json) -> dict[str, Json]:
    return {blog["key"]: blog for blog in reply["aggregations"]["blogs"]["buckets"]}


def _why(meaning: Meaning, blog: Found, facts: Json | None, reason: _Indirect) -> Why:
    matching, tagged = (facts["doc_count"], facts["tagged"]["doc_count"]) if facts else (0, 0)
    of = max(blog.card.post_count, matching)  # A crawl may have added posts since the last ranking.
    named = squeezed(meaning.query.name) in blog.names or blog.card.key == meaning.query.address
    basis, related = ("name", []) if named and not matching else (reason.basis, list(reason.topics.values()))
    parts = ["has this name"] if named else []
    if matching:
        parts.append(f"{matching:,} of {counted(of, 'post')}")
    elif related:
        parts.append("writes about " + " · ".join(related) + " in different posts" * (basis == "words"))
    elif not named:
        parts.append(_WORDING[basis])
    if tagged:
        parts.append("tagged once" if tagged == 1 else f"tagged {tagged:,} times")
    if blog.cited_by:
        parts.append(f"cited by {counted(blog.cited_by, 'blog')}")
    return Why(
        basis=basis,
        posts=matching,
        of=of,
        tagged=tagged,
        cited_by=blog.cited_by,
        related=related,
        named=named,
        text=", ".join(parts),
    )
