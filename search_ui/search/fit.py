"""Whether a blog is about the topic, or only mentions it.

Fit is a fact about the whole blog. A period or an exclusion decides which blogs are listed and in what
order, but does not make a baking blog any less of one.
"""

from collections.abc import Iterator

from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.search import blog_queries
from search_ui.search.blog_queries import EVERY_BLOG, among, at_least, constant, features
from search_ui.search.evidence import Evidence
from search_ui.search.likeness import MAIN_LIKENESS, RECURRING_LIKENESS
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import any_of
from search_ui.search.results import Fit

_TRUSTED = {"range": {"weight": {"gte": LEAST_FIT_WEIGHT}}}


def fit_of(meaning: Meaning, interest: float) -> Fit:
    recurring, main = _thresholds(meaning)
    return "main" if interest >= main else "recurring" if interest >= recurring else "mention"


def _thresholds(meaning: Meaning) -> tuple[float, float]:
    """The least scores of a recurring interest and of a main subject."""
    if meaning.asks_for_similar:
        return RECURRING_LIKENESS, MAIN_LIKENESS
    most = PARAMETERS.most_background
    background = sum(
        weight
        * min(most, concept.learned.telling_closeness if concept.learned else most)
        / len(meaning.subjects)
        for subject in meaning.subjects
        for concept, weight in subject.weights()
    )
    return PARAMETERS.recurring_interest + PARAMETERS.background_weight * background, PARAMETERS.main_interest


def fitting(meaning: Meaning, evidence: Evidence) -> Json:
    """The blogs that fit, scored by their interest. So does one that is asked for by its name or its site."""
    parts = list(blog_queries.interest_parts(meaning, evidence).values())
    parts.append(blog_queries.partly_named(meaning.query))
    if meaning.subjects:
        topical: Json = {"bool": {"should": parts, "filter": _any_sustained(meaning, evidence)}}
    else:
        topical = any_of(parts) if meaning.asks_for_similar else constant(EVERY_BLOG, 1)
    if meaning.is_conditional:
        topical = {"bool": {"must": topical, "filter": among(evidence)}}
    scores = {
        "bool": {"must": any_of([topical, blog_queries.leading_name(meaning, evidence)]), "filter": _TRUSTED}
    }
    return at_least(blog_queries.demoted(scores, meaning.query), _thresholds(meaning)[0])


def marking_fits(query: Json, meaning: Meaning, evidence: Evidence) -> Json:
    """The same hits and scores, with `matched_queries` on the blogs that fit if their interest is enough."""
    may_fit = {"bool": {"filter": [_TRUSTED, _any_sustained(meaning, evidence)], "_name": "may fit"}}
    return {"bool": {"must": query, "should": may_fit}}


def _any_sustained(meaning: Meaning, evidence: Evidence) -> Json:
    ways = (way for subject in meaning.subjects for way in _sustained(subject, evidence))
    return any_of(ways) if meaning.subjects else EVERY_BLOG


def _sustained(subject: Subject, evidence: Evidence) -> Iterator[Json]:
    """The ways in which a blog's own posts can show that it keeps to the subject."""
    yield from (_sharing(synonym, PARAMETERS.fit_share) for synonym in subject.synonyms)
    if not subject.is_scored_whole:
        yield among(key for key, worth in evidence.items() if worth >= PARAMETERS.topic_posts)
    if not subject.concepts[0].is_name:
        leading = any_of(_sharing(word, PARAMETERS.fit_share) for word in subject.words)
        qualifiers = subject.words if len(subject.words) > 1 and not subject.is_list else []
        yield {
            "bool": {
                "filter": [leading, *(_sharing(word, PARAMETERS.qualifier_share) for word in qualifiers)]
            }
        }


def _sharing(concept: Concept, least: float) -> Json:
    return at_least(features("share", dict.fromkeys(concept.same_terms, 1)), least)
