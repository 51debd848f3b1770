"""What a query means: its subjects, their concepts, and what the rank jobs learned about each."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from blogspider.model.learned import Equivalent, Learned
from search_ui.search.parameters import PARAMETERS
from search_ui.search.results import Change, Reading
from search_ui.search.syntax import AS_TYPED, Query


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

    @property
    def same_terms(self) -> list[str]:
        return [self.term, *(same.term for same in self.equivalents)]

    @property
    def all_spellings(self) -> list[str]:
        return [*self.spellings, *(way for same in self.equivalents for way in (same.term, *same.spellings))]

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
class Meaning:
    query: Query
    subjects: list[Subject] = field(default_factory=list)
    without: list[Concept] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notice: str | None = None

    def terms(self) -> set[str]:
        """Every term that can be part of a match."""
        matched = (each for subject in self.subjects for each in (*subject.concepts, *subject.synonyms))
        concepts = (each for concept in matched for each in concept.walk())
        return {term for concept in concepts for way in concept.all_spellings for term in way.split()}

    def related(self) -> dict[str, float]:
        """The terms that go with the subjects, the most related first."""
        if self.query.likeness and self.asks_for_similar:
            return dict(self.query.likeness.terms)
        weights: dict[str, float] = {}
        for concept, weight in (each for subject in self.subjects for each in subject.weights()):
            for related in concept.learned.related if concept.learned else ():
                weights[related.term] = weights.get(related.term, 0) + weight * related.weight
        return dict(
            sorted(weights.items(), key=lambda entry: -entry[1])[
                : PARAMETERS.related_terms * min(2, len(self.subjects))
            ]
        )

    def signs(self) -> dict[str, float]:
        """The related terms without the query's own words, since one of those does not stand for all."""
        own = self.terms()
        return {term: weight for term, weight in self.related().items() if term not in own}

    @property
    def says_nothing(self) -> bool:
        """Text that holds no term, or only exclusions. It matches nothing, while `site:` alone matches."""
        query = self.query
        is_limited = query.sites or query.not_sites or query.language or query.since or query.until
        has_text = bool(query.name or (query.without and not query.sites) or (query.text and not is_limited))
        return has_text and not self.subjects and not query.likes

    @property
    def asks_for_similar(self) -> bool:
        """`like:` alone. Beside words, it only limits the blogs."""
        return bool(self.query.likes) and not self.subjects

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
            notice=self.notice,
        )

    @property
    def also(self) -> list[str]:
        words = (word for subject in self.subjects for word in subject.words)
        respelled = (change.read for change in self.changes if change.kind == "spelling")
        return list(dict.fromkeys([*respelled, *(same.label for word in words for same in word.equivalents)]))
