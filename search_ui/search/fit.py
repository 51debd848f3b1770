"""Whether a blog is about the topic, or only mentions it.

Fit is a fact about the whole blog. A period or an exclusion decides which blogs are listed and in what
order, but does not make a baking blog any less of one.
"""

from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from blogspider.model.records import Json
from blogspider.model.weights import LEAST_FIT_WEIGHT
from search_ui.search import blog_queries
from search_ui.search.blog_queries import ENOUGH_POSTS, EVERY_BLOG, among, at_least, features
from search_ui.search.cards import Hit
from search_ui.search.likeness import MAIN_LIKENESS, RECURRING_LIKENESS
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.parameters import PARAMETERS, Level
from search_ui.search.post_queries import any_of
from search_ui.search.results import Fit

_BY_WORDS, _BY_MEANING, _NAMED = "by words", "by meaning", "named"
_TRUSTED = {"range": {"weight": {"gte": LEAST_FIT_WEIGHT}}}


class Fitting(NamedTuple):
    hit: Hit
    fit: Fit
    by_meaning: bool = False  # Too few of its posts have the words.


def marking(query: Json, meaning: Meaning) -> Json:
    """The same hits and scores, each marked with the ways in which it can fit."""
    sustained = (way for subject in meaning.subjects for way in _sustained(subject, meaning))
    marks = {
        _BY_WORDS: any_of(sustained) if meaning.subjects else EVERY_BLOG,
        _BY_MEANING: ENOUGH_POSTS,
        _NAMED: blog_queries.claiming(meaning),
    }
    if meaning.query.likeness and meaning.asks_for_similar:
        shares = features("share", dict.fromkeys(meaning.query.likeness.topics, 1))
        marks[_BY_WORDS] = at_least(shares, PARAMETERS.fit_share)
    named = [{"bool": {"filter": [_TRUSTED, mark], "_name": name}} for name, mark in marks.items()]
    return {"bool": {"must": query, "should": named}}


def fits_among(hits: Sequence[Hit], meaning: Meaning) -> list[Fitting]:
    """`hits` are the best of a `marking` query, down to below `least_interest` or to its end."""
    named = [hit for hit in hits if _NAMED in hit.marks]
    by_topic = sorted(((_interest(hit, meaning), hit) for hit in hits), key=lambda each: -each[0])
    by_words, by_meaning, main = _thresholds(meaning)

    def is_main(interest: float, hit: Hit) -> bool:
        """A blog is very similar only to one that it shares a topic with."""
        return interest >= main and (_BY_WORDS in hit.marks or not meaning.asks_for_similar)

    fits = [
        Fitting(hit, "main" if is_main(interest, hit) else "recurring", _BY_WORDS not in hit.marks)
        for interest, hit in by_topic
        if (_BY_WORDS in hit.marks and interest >= by_words)
        or (_BY_MEANING in hit.marks and interest >= by_meaning)
    ]
    return _with_named(fits, named, meaning)


def least_interest(meaning: Meaning) -> float:
    """Below this no blog fits."""
    return _thresholds(meaning)[0]


def near_blogs(meaning: Meaning) -> list[str]:
    """Of the blogs that feedback saw, those with the interest to fit by their meaning alone."""
    if not meaning.sense or meaning.sense.weight < PARAMETERS.reliable * PARAMETERS.meaning_weight:
        return []  # Among few blogs, one of the words alone would give that interest.
    least = _thresholds(meaning)[1]
    return [key for key, interest in meaning.sense.interests.items() if interest >= least]


def _with_named(fits: list[Fitting], named: Sequence[Hit], meaning: Meaning) -> list[Fitting]:
    """An address puts its blog first. Anyone can claim a name, so beside other blogs that write about those
    words it earns only the third place, and only if no other blog has the name."""
    keys = {hit.key for hit in named}
    rivals = (each.hit.key for each in fits if not each.by_meaning)
    leads = meaning.query.address in keys or keys.issuperset(rivals)
    if not named or not (leads or len(named) == 1):
        return fits
    place = 0 if leads else min(2, next((n for n, each in enumerate(fits) if each.hit.key in keys), 2))
    others = [each for each in fits if each.hit.key not in keys]
    return [
        *others[:place],
        *(Fitting(hit, "main" if leads else "recurring") for hit in named),
        *others[place:],
    ]


def _interest(hit: Hit, meaning: Meaning) -> float:
    """The score without what a name adds."""
    if _NAMED not in hit.marks:
        return hit.score
    return hit.score - hit.found.weight * PARAMETERS.name_score * (1 + (hit.key == meaning.query.address))


def _thresholds(meaning: Meaning) -> tuple[float, float, float]:
    """The least interest of a fit by its words, of one by its meaning alone, and of a main subject."""
    if not meaning.subjects:
        recurring, main = (RECURRING_LIKENESS, MAIN_LIKENESS) if meaning.asks_for_similar else (0, 0)
        return recurring, recurring, main

    margin = 0 if meaning.sense and meaning.sense.is_encoded else PARAMETERS.unencoded_margin

    def interest(level: Level, margin: float = margin) -> float:
        words, cosine = level
        return words + (meaning.sense.score(cosine + margin) if meaning.sense else 0)

    lead = sum(nlargest(3, meaning.sense.interests.values())) / 3 if meaning.sense else 0
    relative = PARAMETERS.part_of_lead * lead * (meaning.sense.weight if meaning.sense else 0)
    by_words = max(interest(PARAMETERS.by_words), relative)
    # Something is always nearest. Meaning alone makes a fit only where some blogs are plainly on the topic.
    is_present = (
        not meaning.query.as_typed
        and meaning.sense
        and meaning.sense.is_whole
        and lead >= interest(PARAMETERS.present, 0)
    )
    by_meaning = max(interest(PARAMETERS.by_meaning), relative) if is_present else float("inf")
    return by_words, by_meaning, interest(PARAMETERS.main)


def _sustained(subject: Subject, meaning: Meaning) -> Iterator[Json]:
    """The ways in which a blog's own words can show that it keeps to the subject."""
    yield from (_sharing(synonym, PARAMETERS.fit_share) for synonym in subject.synonyms)
    if not subject.is_scored_whole:
        yield among(key for key, worth in meaning.evidence.items() if worth >= PARAMETERS.topic_posts)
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
