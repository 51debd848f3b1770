"""Queries on the `topics` index: the rankers' `function_score` over the fields that the rank jobs write."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest

from blogspider.model.records import Json
from blogspider.text.analysis import is_korean, squeezed, terms
from search_ui.search.likeness import closeness
from search_ui.search.meaning import Concept, Meaning
from search_ui.search.post_queries import any_of, on_sites
from search_ui.search.syntax import Query

ACTIVE = {"range": {"last_post": {"gte": "now-1y/d"}}}
FLOOR = 0.001  # The interest of a blog that has only a passing mention.
NAME_SCORE = 100
TOPIC_POSTS = 1.5  # Words are a topic of a blog whose matching posts are worth this many.
POSTS_TO_CLAIM = 10  # Below that, a blog needs this many posts to its name for each of the other blog's.

Evidence = Mapping[str, float]  # For each blog with matching posts, how many posts these are worth.


def needs_evidence(meaning: Meaning) -> bool:
    """Whether the query has a condition within one post, which no score of a whole blog can answer."""
    if not meaning.concepts:
        return meaning.says_nothing or meaning.query.limits_posts
    concept = meaning.concepts[0]
    return not _is_scored_whole(meaning) or bool(concept.words) or meaning.reworded


def by_interest(meaning: Meaning, evidence: Evidence | None) -> Json:
    if meaning.query.likeness and not meaning.concepts and evidence is None:
        return _demoted(closeness(meaning.query.likeness.terms), meaning.query)
    scores = [_constant({"match_all": {}}, FLOOR), *_interest(meaning)]
    if _is_scored_whole(meaning):
        found = [
            *_mentions(meaning, meaning.concepts[0]),
            *_close(meaning.concepts[0]),
            _keys(evidence or {}),
        ]
        topical: Json = {"bool": {"should": scores, "filter": any_of(found)}}
    elif evidence is None:
        topical = {"function_score": {"field_value_factor": _factor("post_count") | {"modifier": "log1p"}}}
    else:
        topical = _times_share({"bool": {"should": scores, "filter": _keys(evidence)}}, evidence)
    return _demoted(any_of([topical, *_by_name(meaning, evidence or {})]), meaning.query)


def by_trank(meaning: Meaning, evidence: Evidence | None) -> Json:
    words = dict.fromkeys(term for concept in meaning.concepts for term in _paper_terms(concept))
    limit = [] if evidence is None else [_keys(evidence)]
    scores = any_of(map(_trank, words)) if words else {"match_all": {}}
    return _demoted({"bool": {"must": scores, "filter": limit}}, meaning.query)


def shown(query: Query) -> Json:
    limits = [{"term": {"hidden": False}}, on_sites(query, "key")]
    if query.language:
        limits.append({"term": {"language": query.language}})
    if query.active:
        limits.append(ACTIVE)
    return {"bool": {"filter": limits}}


def _is_scored_whole(meaning: Meaning) -> bool:
    """Whether the rank jobs have scored the query itself, as they do every word and the known phrases."""
    if len(meaning.concepts) != 1 or meaning.query.limits_posts:
        return False
    concept = meaning.concepts[0]
    return not concept.exact and (concept.learned is not None or len(concept.spellings) == 1)


def weighted_concepts(meaning: Meaning) -> Iterator[tuple[Concept, float]]:
    """The concepts that the rank jobs can have scored. An unknown phrase passes its weight to its words."""

    def spread(concepts: Sequence[Concept], weight: float) -> Iterator[tuple[Concept, float]]:
        for concept in concepts:
            yield concept, weight / len(concepts)
            if not concept.learned:
                yield from spread(concept.words, weight / len(concepts))

    return spread(meaning.concepts, 1)


def related_weights(meaning: Meaning) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for concept, weight in weighted_concepts(meaning):
        for related in concept.learned.related if concept.learned else ():
            weights[related.term] += weight * related.weight
    return weights


def _interest(meaning: Meaning) -> list[Json]:
    """The topic's share of the blog, plus how close its character is to the related terms."""
    shares = {
        term: weight
        for concept, weight in weighted_concepts(meaning)
        for term in _same_terms(meaning, concept)
    }
    return _features("share", shares) + _features("character", related_weights(meaning))


def _same_terms(meaning: Meaning, concept: Concept) -> list[str]:
    return [concept.term, *(same.term for same in meaning.equivalents(concept))]


def _paper_terms(concept: Concept) -> list[str]:
    """The paper knows only words. A Korean compound is one, however it is spaced."""
    if concept.learned and is_korean(concept.term):
        return [concept.term]
    if concept.learned:
        return concept.spellings[0].split()
    return [term for spelling in concept.spellings for term in spelling.split()] + [
        term for word in concept.words for term in _paper_terms(word)
    ]


def _mentions(meaning: Meaning, concept: Concept) -> Iterator[Json]:
    for term in _same_terms(meaning, concept):
        yield from (_feature("share", term), _trank(term))


def _trank(term: str) -> Json:
    return any_of([_feature("trank", term), _constant({"term": {"trank_of_one": term}}, 1)])


def _close(concept: Concept) -> Iterator[Json]:
    """Blogs that write so much about the related terms that they need not use the word."""
    if concept.learned:
        closeness = any_of(_features("character", concept.signs))
        yield {"function_score": {"query": closeness, "min_score": concept.learned.telling_closeness}}


def _by_name(meaning: Meaning, evidence: Evidence) -> Iterator[Json]:
    """A blog's name finds it. Anyone can claim a name, so it leads only if it is no other blog's topic."""
    query = meaning.query
    name = query.name
    if query.limits_posts or not squeezed(name):
        return
    if query.address:
        yield _constant({"term": {"key": query.address}}, 2 * NAME_SCORE)
    named = {"term": {"names": squeezed(name)}}
    yield _constant(named, FLOOR)
    if meaning.reworded or len(meaning.concepts) != 1 or not meaning.concepts[0].learned:
        yield _constant({"bool": {"filter": [named, any_of(_unrivalled(evidence))]}}, NAME_SCORE)
    if not query.phrases:
        yield _constant({"match": {"name_terms": {"query": terms(name), "operator": "and"}}}, FLOOR)


def _unrivalled(evidence: Evidence) -> Iterator[Json]:
    """Blogs beside which no other has much on the query. The rival of the one with the most is the second."""
    most, second, *_ = *nlargest(2, evidence.values()), 0, 0
    leaders = {key: worth for key, worth in evidence.items() if worth > second}
    for blogs, rival in (({"match_all": {}}, most), (_keys(leaders), second)):
        if rival < TOPIC_POSTS:
            record = {"range": {"post_count": {"gte": round(POSTS_TO_CLAIM * rival)}}}
            yield {"bool": {"filter": [blogs, record]}}


def _times_share(query: Json, evidence: Evidence) -> Json:
    """Multiply by evidence / (posts + prior). Blogs with equal evidence share a function."""
    groups = defaultdict(list)
    for key, worth in evidence.items():
        groups[float(f"{worth:.2g}")].append(key)
    functions: list[Json] = [{"filter": {"terms": {"key": keys}}, "weight": w} for w, keys in groups.items()]
    functions.append({"field_value_factor": _factor("per_post")})
    return {"function_score": {"query": query, "functions": functions}}


def _demoted(scores: Json, query: Query) -> Json:
    allowed = {"bool": {"must": scores, "filter": shown(query)}}
    return {"function_score": {"query": allowed, "field_value_factor": _factor("weight")}}


def _features(field: str, weights: Mapping[str, float]) -> list[Json]:
    return [_feature(field, term, weight) for term, weight in weights.items()]


def _feature(field: str, term: str, weight: float = 1) -> Json:
    return {"rank_feature": {"field": f"{field}.{term}", "linear": {}, "boost": weight}}


def _factor(field: str) -> Json:
    return {"field": field, "missing": 1}


def _constant(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}


def _keys(evidence: Evidence) -> Json:
    return {"terms": {"key": list(evidence)}}
