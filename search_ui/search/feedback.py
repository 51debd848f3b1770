"""The sense in which a query is meant: that of the blogs that lead by its words, where they agree."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, Self

from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.vectors import Vector, cosine, direction, unpacked
from blogspider.text.analysis import terms
from blogspider.text.filler import is_filler
from search_ui.search import blog_queries
from search_ui.search.meaning import Concept, Meaning, Sense, Subject
from search_ui.search.parameters import PARAMETERS
from search_ui.search.post_queries import any_of
from search_ui.search.syntax import Query


class _Blog(NamedTuple):
    key: str
    vector: Vector
    score: float  # By the words alone.
    weight: float
    labels: list[str]  # Of its main topics.

    @classmethod
    def of(cls, hit: Json) -> Self:
        (score, key), fields = hit["sort"], hit["fields"]
        return cls(key, vector_in(hit), score, fields["weight"][0], fields.get("main_topics", []))


def with_senses(store: Store, meanings: Sequence[Meaning]) -> list[Meaning]:
    """One round trip serves them all."""
    vectors = {place: vector for place, meaning in enumerate(meanings) if (vector := meaning.vector())}
    replies = store.search_many([("topics", _leading(meanings[place])) for place in vectors])
    found = list(meanings)
    for (place, vector), reply in zip(vectors.items(), replies, strict=True):
        blogs = list(map(_Blog.of, reply["hits"]["hits"]))
        found[place] = replace(found[place], sense=_sense(found[place], vector, blogs))
    return found


def near_topics(store: Store, meaning: Meaning) -> list[Concept]:
    """Topics so close to the sense that a post on one of them is about it. The closest come first."""
    if not (sense := meaning.sense):
        return []
    wanted = any_of([{"terms": {"term": list(meaning.signs())}}, {"terms": {"label": sense.labels}}])
    body = {
        "query": {"bool": {"filter": [wanted, {"range": {"prominence": {"gt": 0}}}]}},
        "size": len(meaning.signs()) + len(sense.labels),
        "stored_fields": "_none_",
        "docvalue_fields": ["term", "label", "vector"],
    }
    hits, own = store.search("terms", body)["hits"]["hits"], meaning.terms()
    topics = [
        (cosine(vector_in(hit), sense.vector), hit["fields"]["term"][0], hit["fields"]["label"][0])
        for hit in hits
    ]
    near = {
        terms(label) or term: (term, label)
        for nearness, term, label in sorted(topics, reverse=True)
        if nearness + meaning.related.get(term, 0) >= PARAMETERS.near_topic and term not in own
    }
    return [
        Concept(term, label, tuple(dict.fromkeys([term, spelled])), exact=True)
        for spelled, (term, label) in near.items()
        if " " not in spelled or near.keys().isdisjoint(spelled.split())  # Else a word of it finds its posts.
    ][: PARAMETERS.near_topics]


def vector_in(hit: Json) -> Vector:
    """Doc values come back without their padding."""
    return unpacked(base64.b64decode(hit["fields"].get("vector", [""])[0] + "=="))


def _leading(meaning: Meaning) -> Json:
    """Only the language has a say. The other limits choose blogs, and must not change the topic."""
    parts = list(blog_queries.word_parts(meaning).values())
    return {
        "query": blog_queries.demoted(any_of(parts), Query("", language=meaning.query.language)),
        "sort": blog_queries.BEST_FIRST,
        "size": PARAMETERS.feedback_pool,
        "track_total_hits": False,
        "stored_fields": "_none_",
        "docvalue_fields": ["vector", "weight", "main_topics"],
    }


def _sense(meaning: Meaning, vector: Vector, pool: Sequence[_Blog]) -> Sense:
    scored = ((cosine(blog.vector, vector) + blog.score, blog) for blog in pool)
    leaders = sorted(scored, key=lambda each: -each[0])[: PARAMETERS.feedback_blogs]
    leaders = [(score, blog) for score, blog in leaders if score > 0]

    def say(score: float, blog: _Blog) -> float:
        """A blog that is unlike the other leaders has another sense, or is there by chance."""
        others = (s * max(0, cosine(blog.vector, other.vector)) for s, other in leaders if other is not blog)
        return score * sum(others) ** 2

    centre = direction((blog.vector, say(score, blog)) for score, blog in leaders)
    vector = direction([(vector, 1), (centre, PARAMETERS.feedback_weight)])
    in_sense = (blog for _, blog in leaders if cosine(blog.vector, vector) >= PARAMETERS.other_sense)
    labels = Counter(label for blog in in_sense for label in blog.labels)
    sense = Sense(
        vector=vector,
        weight=PARAMETERS.meaning_weight * max(topic.reliability for topic, _ in meaning.topics()),
        is_encoded=any(topic.is_encoded for topic, _ in meaning.topics()),
        least_words=PARAMETERS.least_words * pool[-1].score * (len(pool) == PARAMETERS.feedback_pool)
        if pool
        else 0,
        is_whole=_has_every_word(meaning.subjects[0], centre),
        labels=[label for label, blogs in labels.items() if blogs > 1],
        other=_other_sense(meaning, vector, pool, set(labels)),
    )
    interests = {
        blog.key: blog.score + blog.weight * sense.score(cosine(blog.vector, vector)) for blog in pool
    }
    return replace(sense, interests=interests)


def _has_every_word(subject: Subject, centre: Vector) -> bool:
    """The rarest must go with the leading blogs, and none against them. Such words as "tips" go with any."""
    topics = [word.learned for word in subject.words if not is_filler(word.term)]
    if subject.synonyms or None in topics:
        return bool(subject.synonyms)
    rarest_first = sorted(filter(None, topics), key=lambda topic: -topic.idf)
    cosines = [cosine(unpacked(topic.vector), centre) for topic in rarest_first]
    return not cosines or (cosines[0] >= PARAMETERS.word_in_sense and min(cosines) > 0)


def _other_sense(meaning: Meaning, sense: Vector, pool: Sequence[_Blog], taken: set[str]) -> str | None:
    """For one word: a topic shared by several blogs that lead by the word and are far from its sense."""
    if len(meaning.subjects) != 1 or len(meaning.subjects[0].words) != 1:
        return None
    word = meaning.subjects[0].words[0]
    own = {word.term, *(same.term for same in word.equivalents)}
    far = [
        blog
        for blog in pool
        if cosine(blog.vector, sense) < PARAMETERS.other_sense and own.intersection(map(terms, blog.labels))
    ]
    shared = Counter(label for blog in far for label in blog.labels if label not in taken)
    for label, count in shared.most_common():
        if count >= PARAMETERS.other_sense_blogs and own.isdisjoint(terms(label).split()):
            vectors = [blog.vector for blog in far if label in blog.labels]
            centre = direction((vector, 1) for vector in vectors)
            if fmean(cosine(vector, centre) for vector in vectors) >= PARAMETERS.shared_sense:
                return label
    return None
