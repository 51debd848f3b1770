"""Queries on the `topics` index: the rankers' `function_score` over the fields that the rank jobs write."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest

from blogspider.model.records import Json
from blogspider.text.analysis import is_korean, squeezed, terms
from search_ui.search.evidence import Evidence, needs_evidence
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import any_of, on_sites
from search_ui.search.syntax import Query

ACTIVE = {"range": {"last_post": {"gte": "now-1y/d"}}}
EVERY_BLOG: Json = {"match_all": {}}


def by_interest(meaning: Meaning, evidence: Evidence) -> Json:
    parts = list(interest_parts(meaning, evidence).values())
    topical: Json = {"bool": {"should": parts, "filter": listed(meaning, evidence)}}
    if meaning.is_conditional:
        topical = _times_share(topical, evidence)
    return demoted(any_of([topical, by_name(meaning, evidence)]), meaning.query)


def interest_parts(meaning: Meaning, evidence: Evidence) -> dict[str, Json]:
    """The queries whose scores add up to a blog's interest, by the names that an explanation gives them."""
    if meaning.asks_for_similar:
        return {"closeness": features("character", meaning.related())}
    if not meaning.subjects:
        size = {"field_value_factor": _factor("post_count") | {"modifier": "log1p"}}
        return {"log10(1 + posts)": {"function_score": size}}
    shares: dict[str, float] = defaultdict(float)
    for concept, weight in (each for subject in meaning.subjects for each in subject.weights()):
        for term in concept.same_terms:
            shares[term] += weight
    related = {term: PARAMETERS.closeness_weight * weight for term, weight in meaning.related().items()}
    parts = {
        "floor": constant(EVERY_BLOG, PARAMETERS.floor),
        "share": features("share", shares),
        "closeness": features("character", related),
    }
    if not all(subject.is_scored_whole for subject in meaning.subjects):
        parts["together"] = share_of(evidence)
    return parts


def by_trank(meaning: Meaning, evidence: Evidence) -> Json:
    limit = [among(evidence)] if needs_evidence(meaning) else []
    scores = any_of(map(_trank, paper_terms(meaning))) if meaning.subjects else EVERY_BLOG
    return demoted({"bool": {"must": scores, "filter": limit}}, meaning.query)


def shown(query: Query) -> Json:
    limits = [{"term": {"hidden": False}}, on_sites(query, "key")]
    if query.language:
        limits.append({"term": {"language": query.language}})
    if query.active:
        limits.append(ACTIVE)
    return {"bool": {"filter": limits}}


def paper_terms(meaning: Meaning) -> list[str]:
    """The paper knows only words. A Korean compound is one, however it is spaced."""

    def of(concept: Concept) -> list[str]:
        if concept.learned:
            return [concept.term] if is_korean(concept.term) else concept.spellings[0].split()
        return " ".join(concept.spellings).split() + [term for word in concept.words for term in of(word)]

    concepts = (concept for subject in meaning.subjects for concept in subject.concepts)
    return list(dict.fromkeys(term for concept in concepts for term in of(concept)))


def listed(meaning: Meaning, evidence: Evidence) -> Json:
    """Blogs with a matching post, or with the words in different posts, or with much on related topics."""
    if meaning.is_conditional:
        return among(evidence)
    if not meaning.subjects:
        return EVERY_BLOG
    return any_of([among(evidence), *map(_mentioning, meaning.subjects), *_close(meaning)])


def _mentioning(subject: Subject) -> Json:
    def has(concept: Concept) -> Json:
        return any_of(way for term in concept.same_terms for way in (_feature("share", term), _trank(term)))

    words = list(map(has, subject.words))
    apart = words if subject.is_list else [] if subject.concepts[0].is_name else [{"bool": {"filter": words}}]
    return any_of([*apart, *map(has, subject.synonyms)])


def _close(meaning: Meaning) -> Iterator[Json]:
    """Blogs that write so much about the related terms that they need not use the words."""
    weights = (each for subject in meaning.subjects for each in subject.weights())
    least = sum(weight * each.learned.telling_closeness for each, weight in weights if each.learned)
    if least and not any(subject.concepts[0].is_name for subject in meaning.subjects):
        yield at_least(features("character", meaning.signs()), least)


def _trank(term: str) -> Json:
    return any_of([_feature("trank", term), constant({"term": {"trank_of_one": term}}, 1)])


def by_name(meaning: Meaning, evidence: Evidence) -> Json:
    """Any blog with the query in its name is listed."""
    query = meaning.query
    if query.limits_posts or not squeezed(query.name):
        return any_of([])
    named = constant({"term": {"names": squeezed(query.name)}}, PARAMETERS.contested_name_score)
    return any_of([leading_name(meaning, evidence), named, partly_named(query)])


def partly_named(query: Query) -> Json:
    is_name = squeezed(query.name) and not (query.limits_posts or query.has_phrases)
    return constant(called(query), PARAMETERS.floor) if is_name else any_of([])


def called(query: Query) -> Json:
    """Blogs with the words in their name, or in links to them."""
    return {"match": {"name_terms": {"query": terms(query.name), "operator": "and"}}}


def leading_name(meaning: Meaning, evidence: Evidence) -> Json:
    """An address puts its blog first. Anyone can claim a name, so it does only if it is no other's topic."""
    query, ways = meaning.query, []
    if query.limits_posts:
        return any_of([])
    if query.address:
        ways.append(constant({"term": {"key": query.address}}, 2 * PARAMETERS.name_score))
    concepts = [concept for subject in meaning.subjects for concept in subject.concepts]
    if meaning.reworded or len(concepts) != 1 or not concepts[0].learned:
        claim = [{"term": {"names": squeezed(query.name)}}, any_of(_unrivalled(evidence))]
        ways.append(constant({"bool": {"filter": claim}}, PARAMETERS.name_score))
    return any_of(ways)


def _unrivalled(evidence: Evidence) -> Iterator[Json]:
    """Blogs beside which no other has much on the query. The rival of the one with the most is the second."""
    most, second, *_ = *nlargest(2, evidence.values()), 0, 0
    leaders = [key for key, worth in evidence.items() if worth > second]
    for blogs, rival in ((EVERY_BLOG, most), (among(leaders), second)):
        if rival < PARAMETERS.topic_posts:
            record = {"range": {"post_count": {"gte": round(PARAMETERS.posts_to_claim * rival)}}}
            yield {"bool": {"filter": [blogs, record]}}


def share_of(evidence: Evidence) -> Json:
    return _times_share(constant(among(evidence), 1), evidence)


def _times_share(query: Json, evidence: Evidence) -> Json:
    """Multiply by evidence / (posts + prior). Blogs with equal evidence share a function."""
    groups = defaultdict(list)
    for key, worth in evidence.items():
        groups[float(f"{worth:.2g}")].append(key)
    functions: list[Json] = [{"filter": among(keys), "weight": worth} for worth, keys in groups.items()]
    functions.append({"field_value_factor": _factor("per_post")})
    return {"function_score": {"query": query, "functions": functions}}


def demoted(scores: Json, query: Query) -> Json:
    allowed = {"bool": {"must": scores, "filter": shown(query)}}
    return {"function_score": {"query": allowed, "field_value_factor": _factor("weight")}}


def at_least(query: Json, score: float) -> Json:
    return {"function_score": {"query": query, "min_score": score}}


def features(field: str, weights: Mapping[str, float]) -> Json:
    """The sum of each term's value in `field`, times its weight."""
    return any_of(_feature(field, term, weight) for term, weight in weights.items())


def constant(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}


def among(keys: Iterable[str]) -> Json:
    return {"terms": {"key": list(keys)}}


def _feature(field: str, term: str, weight: float = 1) -> Json:
    return {"rank_feature": {"field": f"{field}.{term}", "linear": {}, "boost": round(weight, 4)}}


def _factor(field: str) -> Json:
    return {"field": field, "missing": 1}
