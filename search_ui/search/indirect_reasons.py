"""Why a blog is listed although none of its posts matches."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from blogspider.index.store import Store
from blogspider.model.records import Json
from search_ui.search import blog_queries, post_queries
from search_ui.search.lexicon import Lexicon
from search_ui.search.meaning import Meaning
from search_ui.search.post_queries import ALL_FIELDS, spelled
from search_ui.search.results import Basis

RELATED_SHOWN = 3
LIKELY_SIGNS = 10  # Nearly every such blog has one of the first related terms, and each costs a count.


class Reason(NamedTuple):
    basis: Basis
    topics: dict[str, str]  # Labels, by term.
    posts: list[Json]  # Hits, to show.


def indirect_reasons(store: Store, meaning: Meaning, keys: Sequence[str], best: Json) -> dict[str, Reason]:
    """By blog key. `best` is the aggregation that picks a blog's posts."""
    if not keys:
        return {}
    signs = meaning.signs()
    reasons = _reasons(store, meaning, keys, dict(islice(signs.items(), LIKELY_SIGNS)), best)
    if unexplained := [key for key, reason in reasons.items() if not reason.topics]:
        reasons |= _reasons(store, meaning, unexplained, signs, best)
        for key in _called(store, meaning, unexplained):
            reasons[key] = Reason("name", {}, reasons[key].posts)
    lexicon = Lexicon(store)
    lexicon.fetch(term for reason in reasons.values() for term, label in reason.topics.items() if not label)
    return {
        key: reason._replace(
            topics={term: label or lexicon.label(term) for term, label in reason.topics.items()}
        )
        for key, reason in reasons.items()
    }


def _reasons(
    store: Store, meaning: Meaning, keys: Sequence[str], signs: Mapping[str, float], best: Json
) -> dict[str, Reason]:
    """The labels of related terms are left empty."""
    concepts = {each.term: each for subject in meaning.subjects for each, _ in subject.weights()}
    inside = spelled(" ".join(meaning.terms()), (*ALL_FIELDS, "part_terms"), "most_fields")
    filters = {term: spelled(term, ALL_FIELDS) for term in signs}
    filters |= {term: post_queries.mention(concept) for term, concept in concepts.items()}
    filters[" inside"] = inside  # No term has a space.
    nearest = post_queries.about_any([*concepts, *islice(signs, RELATED_SHOWN)])
    posts = {"bool": {"should": nearest, "filter": {"terms": {"blog": keys}}}}
    aggregations = {"with": {"filters": {"filters": filters}}, "best": best}
    counted = store.search("posts", post_queries.by_blog(posts, len(keys), aggregations))
    reasons = dict.fromkeys(keys, Reason("outdated", {}, []))
    for blog in counted["aggregations"]["blogs"]["buckets"]:
        counts = {term: each["doc_count"] for term, each in blog["with"]["buckets"].items()}
        basis, terms = _basis(meaning, signs, counts)
        topics = {term: concepts[term].label if term in concepts else "" for term in terms}
        reasons[blog["key"]] = Reason(basis, topics, blog["best"]["hits"]["hits"])
    return reasons


def _called(store: Store, meaning: Meaning, keys: Sequence[str]) -> list[str]:
    query = {"bool": {"filter": [blog_queries.among(keys), blog_queries.called(meaning.query)]}}
    hits = store.search("topics", {"query": query, "size": len(keys), "_source": ["key"]})["hits"]["hits"]
    return [hit["_source"]["key"] for hit in hits]


def _basis(
    meaning: Meaning, signs: Mapping[str, float], counts: Mapping[str, int]
) -> tuple[Basis, list[str]]:
    """`counts` gives the blog's posts with each term."""
    for subject in meaning.subjects:
        if all(counts[word.term] for word in subject.words):
            return "words", [word.term for word in subject.words]
    weights = dict(signs) | {each.term: 1 for subject in meaning.subjects for each, _ in subject.weights()}
    used = [term for term in weights if counts[term]]
    if used:
        return "related", sorted(used, key=lambda term: -weights[term] * counts[term] ** 0.5)[:RELATED_SHOWN]
    return "longer words" if counts[" inside"] else "outdated", []
