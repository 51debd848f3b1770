"""Queries on the `topics` index: the rankers' `function_score` over the fields that the rank jobs write."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean

from blogspider.model.records import Json
from blogspider.model.vectors import SCALE
from blogspider.text.analysis import is_korean, squeezed, terms
from search_ui.search.meaning import Concept, Evidence, Meaning, Sense, Subject
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import any_of, on_sites
from search_ui.search.syntax import Query

EVERY_BLOG: Json = {"match_all": {}}
ENOUGH_POSTS: Json = {"range": {"post_count": {"gte": PARAMETERS.least_posts}}}
BEST_FIRST = [{"_score": "desc"}, {"key": "asc"}]


def by_interest(meaning: Meaning) -> Json:
    return demoted(any_of([_topical(meaning, listed(meaning)), by_name(meaning)]), meaning.query)


def by_matching_posts(meaning: Meaning, matching: Evidence) -> Json:
    """The interest, times the share of posts that pass the query's limits."""
    return demoted(_times_share(_topical(meaning, among(matching)), matching), meaning.query)


def by_trank(meaning: Meaning, matching: Evidence) -> Json:
    limit = [among(matching)] if meaning.needs_evidence else []
    scores = any_of(map(_trank, paper_terms(meaning))) if meaning.subjects else EVERY_BLOG
    return demoted({"bool": {"must": scores, "filter": limit}}, meaning.query)


def _topical(meaning: Meaning, blogs: Json) -> Json:
    return {"bool": {"should": list(interest_parts(meaning).values()), "filter": blogs}}


def interest_parts(meaning: Meaning) -> dict[str, Json]:
    """The queries whose scores add up to a blog's interest, by the names that an explanation gives them."""
    if meaning.asks_for_similar:
        return {"closeness": features("character", meaning.related)}
    if not meaning.subjects:
        size = {"field_value_factor": _factor("post_count") | {"modifier": "log1p"}}
        return {"log10(1 + posts)": {"function_score": size}}
    words = word_parts(meaning)
    near = {"meaning": _nearness(meaning.sense, any_of(words.values()))} if meaning.sense else {}
    return {"floor": constant(EVERY_BLOG, PARAMETERS.floor)} | words | near


def word_parts(meaning: Meaning) -> dict[str, Json]:
    shares: dict[str, float] = defaultdict(float)
    for concept, weight in (each for subject in meaning.subjects for each in subject.weights()):
        for term in concept.same_terms:
            shares[term] += weight
    related = {term: PARAMETERS.closeness_weight * weight for term, weight in meaning.related.items()}
    parts = {"share": features("share", shares), "closeness": features("themes", related)}
    if not all(subject.is_scored_whole for subject in meaning.subjects):
        parts["together"] = share_of(meaning.evidence)
    return parts


def _nearness(sense: Sense, by_words: Json) -> Json:
    """`Sense.score` of a blog's cosine. The dimensions' Gaussians multiply to one of the distance."""
    halving = round(SCALE * math.sqrt(2 * math.log(2) / PARAMETERS.sharpness), 2)
    functions: list[Json] = [
        {"gauss": {f"meaning.{dimension}": {"origin": round(SCALE * number), "scale": halving}}}
        for dimension, number in enumerate(sense.vector)
    ]
    functions.append({"weight": sense.weight})
    compared = at_least(by_words, sense.least_words)
    return {"function_score": {"query": compared, "functions": functions, "boost_mode": "replace"}}


def of_blogs(query: Query) -> list[Json]:
    """The limits on a blog's own fields, which `blogs` has as `topics` does."""
    limits: list[Json] = [{"term": {"language": query.language}}] if query.language else []
    if query.not_languages:
        limits.append({"bool": {"must_not": {"terms": {"language": query.not_languages}}}})
    return limits + [{"range": {"last_post": {"gte": "now-1y/d"}}}] * query.active


def shown(query: Query) -> Json:
    return {"bool": {"filter": [{"term": {"hidden": False}}, on_sites(query, "key"), *of_blogs(query)]}}


def paper_terms(meaning: Meaning) -> list[str]:
    """The paper knows only words. A Korean compound is one, however it is spaced."""

    def of(concept: Concept) -> list[str]:
        if concept.learned:
            return [concept.term] if is_korean(concept.term) else concept.spellings[0].split()
        return " ".join(concept.spellings).split() + [term for word in concept.words for term in of(word)]

    concepts = (concept for subject in meaning.subjects for concept in subject.concepts)
    return list(dict.fromkeys(term for concept in concepts for term in of(concept)))


def listed(meaning: Meaning) -> Json:
    """Blogs with a matching post, or with the words in different posts, or with much on related topics."""
    if meaning.is_conditional:
        return among(meaning.evidence)
    if not meaning.subjects:
        return EVERY_BLOG
    return any_of([among(meaning.evidence), *map(_mentioning, meaning.subjects), *_close(meaning)])


def _mentioning(subject: Subject) -> Json:
    def has(concept: Concept) -> Json:
        return any_of(way for term in concept.same_terms for way in (_feature("share", term), _trank(term)))

    words = list(map(has, subject.words))
    apart = words if subject.is_list else [] if subject.concepts[0].is_name else [{"bool": {"filter": words}}]
    return any_of([*apart, *map(has, subject.synonyms)])


def _close(meaning: Meaning) -> Iterator[Json]:
    """Blogs that write so much about the related terms that they need not use the words."""
    if topics := list(meaning.topics()):
        least = fmean([topic.telling_closeness for topic, _ in topics], [weight for _, weight in topics])
        fitting = {"bool": {"filter": [among(meaning.near_blogs), ENOUGH_POSTS]}}
        functions = [{"filter": fitting, "weight": 1 / PARAMETERS.least_closeness}]
        closeness = {"query": features("themes", meaning.signs()), "functions": functions}
        yield at_least({"function_score": closeness}, least)


def _trank(term: str) -> Json:
    return any_of([_feature("trank", term), constant({"term": {"trank_of_one": term}}, 1)])


def by_name(meaning: Meaning) -> Json:
    """Any blog with the query in its name is listed."""
    query = meaning.query
    if query.limits_posts or not squeezed(query.name):
        return any_of([])
    ways = [constant(claiming(meaning), PARAMETERS.name_score)]
    ways += [constant({"term": {"key": query.address}}, PARAMETERS.name_score)] if query.address else []
    return any_of(ways if query.has_phrases else [*ways, constant(called(query), PARAMETERS.floor)])


def claiming(meaning: Meaning) -> Json:
    """Blogs whose address or whole name is the query. One word that is a topic is nobody's name."""
    query, words = meaning.query, [word for subject in meaning.subjects for word in subject.words]
    is_topic = " " not in query.name and len(words) == 1 and words[0].learned and not meaning.reworded
    ways: list[Json] = [] if is_topic else [{"terms": {"names": sorted(query.names)}}]
    return any_of(ways + [{"term": {"key": query.address}}] * bool(query.address))


def called(query: Query) -> Json:
    """Blogs with the words in their name, or in links to them."""
    return {"match": {"name_terms": {"query": terms(query.name), "operator": "and"}}}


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
