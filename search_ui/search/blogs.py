"""The search for blogs."""

from typing import NamedTuple

import msgspec

from blogspider.core.analysis import squeezed
from blogspider.core.bulk import doc_id
from blogspider.core.clients import Json
from blogspider.core.errors import NothingIndexed
from blogspider.core.learned import profile_of
from blogspider.core.store import Store
from search_ui.search import blog_queries, evidence, post_queries, posts
from search_ui.search.meaning import Meaning
from search_ui.search.previews import Previewer
from search_ui.search.results import BlogCard, BlogHit, Period, Search

CARD_FIELDS = ["key", "url", "title", "description", "feed_url", "language", "post_count", "last_post"]
_FIELDS = [*CARD_FIELDS, "cited_by", "names"]
BEST_FIRST = [{"_score": "desc"}, {"key": "asc"}]
RELATED_SHOWN = 3


class Ranked(NamedTuple):
    total: int
    blogs: list[tuple[Json, float]]  # Documents of the `topics` index, with their scores.


def rank(store: Store, meaning: Meaning, search: Search) -> Ranked:
    if search.ranker == "bm25":
        ranked = _by_best_post(store, meaning, search)
    else:
        found = evidence.gather(store, meaning) if blog_queries.needs_evidence(meaning) else None
        ranker = blog_queries.by_trank if search.ranker == "trank" else blog_queries.by_interest
        body = {"query": ranker(meaning, found), "_source": _FIELDS, "sort": BEST_FIRST}
        hits = store.search("topics", body | posts.paging(search))["hits"]
        ranked = Ranked(hits["total"]["value"], [(hit["_source"], hit["_score"]) for hit in hits["hits"]])
    if not ranked.blogs:
        require_ranked(store)
    return ranked


def require_ranked(store: Store) -> None:
    if not store.count("topics"):
        if store.count("posts"):
            raise NothingIndexed("The posts are not ranked yet. Run: blogspider rank")
        raise NothingIndexed


def card(blog: Json, score: float) -> BlogCard:
    return BlogCard(**{field: blog[field] for field in CARD_FIELDS}, score=float(f"{score:.5g}"))


def explain(store: Store, meaning: Meaning, ranked: Ranked) -> list[BlogHit]:
    keys = [blog["key"] for blog, _ in ranked.blogs]
    matched = evidence.details(store, meaning, post_queries.matching(meaning), keys)
    related, indirect = _indirect(store, meaning, [key for key in keys if key not in matched])
    name = squeezed(" ".join(meaning.query.words + meaning.query.phrases))
    previewer = Previewer(meaning.terms())
    hits = []
    for blog, score in ranked.blogs:
        key = blog["key"]
        facts, topics = matched.get(key), related.get(key, {})
        why = evidence.why(
            posts=facts["doc_count"] if facts else 0,
            of=blog["post_count"],
            tagged=facts["tagged"]["doc_count"] if facts and meaning.concepts else 0,
            cited_by=blog["cited_by"],
            related=list(topics.values()),
            named=name in blog["names"],
        )
        years = facts["years"]["buckets"] if facts else []
        best = (facts or indirect[key])["best"]["hits"]["hits"] if facts or key in indirect else []
        marking = Previewer(topics) if topics else previewer
        hits.append(
            BlogHit(
                **msgspec.structs.asdict(card(blog, score)),
                why=why,
                history=[Period(int(year["key_as_string"][:4]), year["doc_count"]) for year in years],
                posts=[evidence.post_hit(hit["_source"], marking) for hit in best],
            )
        )
    return hits


def _indirect(
    store: Store, meaning: Meaning, keys: list[str]
) -> tuple[dict[str, dict[str, str]], dict[str, Json]]:
    """For blogs with no matching post: their related topics, as term and label, and the posts to show."""
    if not keys:
        return {}, {}
    wanted = blog_queries.related_weights(meaning)
    related = {}
    for blog in store.get_many("topics", map(doc_id, keys), ["key", "profile"]).values():
        labels = {topic.term: topic.label for topic in profile_of(blog)}
        related[blog["key"]] = dict(
            [(term, labels[term]) for term in wanted if term in labels][:RELATED_SHOWN]
        )
    terms = sorted({term for topics in related.values() for term in topics})
    about = [post_queries.about_any(terms)] if terms else []
    return related, evidence.details(store, meaning, post_queries.any_of([*about, {"match_all": {}}]), keys)


def _by_best_post(store: Store, meaning: Meaning, search: Search) -> Ranked:
    body = {
        "query": posts.visible(store, meaning),
        "collapse": {"field": "blog"},
        "sort": [{"_score": "desc"}, {"blog": "asc"}],
        "_source": False,
        "aggs": {"blogs": {"cardinality": {"field": "blog"}}},
    }
    reply = store.search("posts", body | posts.paging(search))
    scores = {doc_id(hit["fields"]["blog"][0]): hit["_score"] for hit in reply["hits"]["hits"]}
    blogs = store.get_many("topics", scores, _FIELDS)
    found = [(blogs[id], score) for id, score in scores.items() if id in blogs]
    return Ranked(reply["aggregations"]["blogs"]["value"], found)
