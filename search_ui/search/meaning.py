"""What a query means: its subjects, their concepts, and what the rank jobs learned about each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from blogspider.model.learned import Equivalent, Learned
from blogspider.model.vectors import Vector, direction, unpacked
from search_ui.search.parameters import PARAMETERS
from search_ui.search.results import Change, Reading
from search_ui.search.syntax import AS_TYPED, Query

Evidence = Mapping[str, float]  # For each blog with matching posts, how many posts these are worth.


@dataclass(frozen=True)
class Concept:
    """One thing that a post has to mention."""

    term: str
    label: str
    spellings: tuple[str, ...]  # Sequences of terms. Any one of them is a mention.
    learned: Learned | None = None
    equivalents: tuple[Equivalent, ...] = ()
    words: tuple["Concept", ...] = ()  # Having all of these, in any order, is a mention too.
    exact: bool = False  # Quoted: only as it is spelled.
    is_name: bool = False  # Its words mean something else apart, so they must meet in a post.
    title_pairs: tuple[str, ...] = ()  # Of a quoted title with function words. A mention has them all.

    @property
    def same_terms(self) -> list[str]:
        return [self.term, *(same.term for same in self.equivalents)]

    @property
    def all_spellings(self) -> list[str]:
        return [*self.spellings, *(way for same in self.equivalents for way in (same.term, *same.spellings))]

    def topics(self) -> Iterator[tuple[Learned, float]]:
        """Its own and its words', weighted. Among few blogs, a name's words only tell of their other uses."""
        if self.learned:
            yield self.learned, self.learned.idf
        least = PARAMETERS.reliable if self.learned or self.is_name else 0
        part = PARAMETERS.word_of_phrase if self.learned else 1
        for word in self.words:
            yield from ((topic, part * say) for topic, say in word.topics() if topic.reliability >= least)

    def walk(self) -> Iterator["Concept"]:
        yield self
        for word in self.words:
            yield from word.walk()


@dataclass(frozen=True)
class Neighbour:
    """A topic of the collection that is near to what was typed."""

    concept: Concept
    weight: float  # Its part of the subject's weight, which is 1.
    same: bool  # It says the same, so its posts match and its blogs can fit. Otherwise it only orders them.


@dataclass(frozen=True)
class Subject:
    """One thing that is asked for. With OR, a query has several."""

    text: str
    concepts: list[Concept]
    neighbours: list[Neighbour] = field(default_factory=list)
    is_list: bool = False  # Its words stand side by side, as in "cakes and bread": none qualifies another.

    @property
    def words(self) -> list[Concept]:
        """The concepts that the rank jobs can have scored: an unknown phrase gives way to its words."""
        return [word for each in self.concepts for word in (not each.learned and each.words) or [each]]

    @property
    def synonyms(self) -> list[Concept]:
        return [neighbour.concept for neighbour in self.neighbours if neighbour.same]

    @property
    def is_scored_whole(self) -> bool:
        """Whether the rank jobs have scored the subject itself, as they do words and known phrases."""
        first, *others = self.words
        return not others and not first.exact and (first.learned is not None or len(first.spellings) == 1)

    def weights(self) -> Iterator[tuple[Concept, float]]:
        """The words and the neighbours, with weights that add up to 1."""
        spread = [word.learned.blogs for word in self.words if word.learned]
        unknown = max(spread, default=0)  # A word that is no topic has next to no scores to weigh.
        blogs = [word.learned.blogs if word.learned else unknown for word in self.words]
        rarities = [(count + PARAMETERS.prior_blogs) ** -0.5 for count in blogs]
        own = (1 - sum(each.weight for each in self.neighbours)) / sum(rarities)
        yield from ((word, own * rarity) for word, rarity in zip(self.words, rarities, strict=True))
        yield from ((each.concept, each.weight) for each in self.neighbours)


@dataclass(frozen=True)
class Sense:
    """Where a query lies among the blogs' meanings."""

    vector: Vector
    weight: float
    is_encoded: bool
    least_words: float  # Blogs that score less by the words are not worth comparing with it.
    is_whole: bool  # Its leading blogs go with every word, and not just with some.
    labels: list[str]  # Main topics that its leading blogs share.
    other: str | None  # A topic that picks another sense of the word.
    interests: Mapping[str, float] = field(default_factory=dict)  # Of the blogs that lead by the words.

    def score(self, cosine: float) -> float:
        return self.weight * math.exp(PARAMETERS.sharpness * (cosine - 1))


@dataclass(frozen=True)
class Meaning:
    query: Query
    subjects: list[Subject] = field(default_factory=list)
    without: list[Concept] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notice: str | None = None
    # What the search for blogs finds out.
    evidence: Evidence = field(default_factory=dict)  # Whatever the limits on posts.
    sense: Sense | None = None
    near_blogs: Sequence[str] = ()  # Those that fit by their meaning,
    near_topics: Sequence[Concept] = ()  # in which a post on one of these matches too.

    def without_limits(self) -> "Meaning":
        """Without those on posts."""
        if not self.query.limits_posts or self.says_nothing:
            return self
        return replace(self, query=replace(self.query, without=[], since=None, until=None), without=[])

    def terms(self) -> set[str]:
        """Every term that can be part of a match."""
        matched = (each for subject in self.subjects for each in (*subject.concepts, *subject.synonyms))
        concepts = (each for concept in matched for each in concept.walk())
        return {term for concept in concepts for way in concept.all_spellings for term in way.split()}

    def near_terms(self) -> set[str]:
        return {term for topic in self.near_topics for way in topic.spellings for term in way.split()}

    def topics(self) -> Iterator[tuple[Learned, float]]:
        """The subjects' phrases, words and neighbours that are topics, each with its say in the meaning."""
        for subject in self.subjects:
            typed = [each for concept in subject.concepts for each in concept.topics()]
            own, total = 1 - sum(each.weight for each in subject.neighbours), sum(say for _, say in typed)
            yield from ((topic, own * say / total) for topic, say in typed)
            yield from ((n.concept.learned, n.weight) for n in subject.neighbours if n.concept.learned)

    def vector(self) -> Vector:
        """Empty if no word is a topic, and with OR, which asks for several meanings."""
        topics = self.topics() if len(self.subjects) == 1 else ()
        return direction((unpacked(topic.vector), weight) for topic, weight in topics)

    @cached_property
    def related(self) -> dict[str, float]:
        """The subjects' topics and those that go with them, the most related first."""
        if self.query.likeness and self.asks_for_similar:
            return dict(self.query.likeness.terms)
        weights: dict[str, float] = {}
        for topic, weight in self.topics():
            weights[topic.term] = weights.get(topic.term, 0) + weight * PARAMETERS.own_weight
            for related in topic.related:
                weights[related.term] = weights.get(related.term, 0) + weight * related.weight
        sides = len(self.subjects)
        best = sorted(weights.items(), key=lambda entry: -entry[1])[
            : PARAMETERS.related_terms * min(2, sides)
        ]
        length = math.hypot(*(weight for _, weight in best)) / math.sqrt(sides or 1)
        return {term: weight / length for term, weight in best if weight}

    def signs(self) -> dict[str, float]:
        """The related terms without the query's own words, since one of those does not stand for all."""
        own = self.terms()
        return {term: weight for term, weight in self.related.items() if term not in own}

    @property
    def says_nothing(self) -> bool:
        """Text that holds no term, or only exclusions. It matches nothing, while `site:` alone matches."""
        query = self.query
        limits = (query.sites, query.not_sites, query.language, query.not_languages, query.since, query.until)
        has_text = bool(query.name or (query.without and not query.sites) or (query.text and not any(limits)))
        return has_text and not self.subjects and not query.likes

    @property
    def asks_for_similar(self) -> bool:
        """`like:` alone. Beside words, it only limits the blogs."""
        return bool(self.query.likes) and not self.subjects

    @property
    def is_site_list(self) -> bool:
        return not self.subjects and not self.query.likes

    @property
    def needs_evidence(self) -> bool:
        """Whether the query has a condition within one post, which no score of a whole blog can answer."""
        if self.is_conditional or self.reworded:
            return True
        return any(not subject.is_scored_whole or subject.words[0].words for subject in self.subjects)

    @property
    def is_conditional(self) -> bool:
        """Blogs are ranked by the posts that meet a condition: a quotation, an exclusion or a period."""
        exact = any(concept.exact for subject in self.subjects for concept in subject.concepts)
        return exact or self.query.limits_posts or self.says_nothing

    @property
    def reworded(self) -> bool:
        """The subjects are not just what was typed, which may yet be a blog's name."""
        return any(change.kind != "meaning" for change in self.changes)

    @property
    def reading(self) -> Reading:
        query = self.query
        return Reading(
            topic=" OR ".join(subject.text for subject in self.subjects) or query.likes_text or query.name,
            changes=self.changes,
            as_typed=f"{query.text} {AS_TYPED}" if self.changes else None,
            text=query.without_limits,
            language=query.language,
            since=query.since,
            until=query.until,
            is_address=query.can_be_a_site,
            notice=self.notice,
        )

    @property
    def also(self) -> list[str]:
        words = (word for subject in self.subjects for word in subject.words)
        respelled = (change.read for change in self.changes if change.kind == "spelling")
        return list(
            dict.fromkeys(
                [*respelled, *(same.label for word in words for same in word.equivalents if same.label)]
            )
        )
