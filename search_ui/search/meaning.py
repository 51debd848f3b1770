"""From a query's words to its concepts, with what the rank jobs learned about each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.model.learned import Equivalent, Learned
from blogspider.text.analysis import Token, joined, korean_words, squeezed, tokens
from blogspider.text.english import STOP_WORDS
from search_ui.search import wording
from search_ui.search.results import Reading
from search_ui.search.syntax import Query

# The engine takes about 1,000 clauses, so a long query is searched only as it is spelled.
MAX_TERMS = 100
MAX_EXPANDED_TERMS = 8
MAX_SPELLINGS = 5
LONGEST_JOIN = 3


@dataclass(frozen=True)
class Concept:
    """One thing that a post has to mention."""

    term: str
    spellings: tuple[str, ...]  # Sequences of terms. Any one of them is a mention.
    learned: Learned | None = None
    words: tuple["Concept", ...] = ()  # Having all of these, in any order, is a mention too.
    exact: bool = False  # Quoted: only as it is spelled.

    @property
    def signs(self) -> dict[str, float]:
        """The related terms, without a phrase's own words: those must meet in a post."""
        own = {term for spelling in self.spellings for term in spelling.split()}
        related = self.learned.related if self.learned else []
        return {each.term: each.weight for each in related if each.term not in own}

    def walk(self) -> Iterator["Concept"]:
        yield self
        for word in self.words:
            yield from word.walk()


@dataclass(frozen=True)
class Meaning:
    query: Query
    concepts: list[Concept] = field(default_factory=list)
    without: list[Concept] = field(default_factory=list)
    expand: bool = True  # Whether equivalent and related terms count.
    reworded: bool = False  # The concepts are not just what was typed, which may yet be a blog's name.
    respelled: list[str] = field(default_factory=list)

    def equivalents(self, concept: Concept) -> list[Equivalent]:
        return concept.learned.same if concept.learned and self.expand and not concept.exact else []

    def spellings(self, concept: Concept) -> list[str]:
        others = (way for same in self.equivalents(concept) for way in (same.term, *same.spellings))
        return [*concept.spellings, *others]

    def terms(self) -> set[str]:
        """Every term that can be part of a match."""
        concepts = (each for concept in self.concepts for each in concept.walk())
        return {term for concept in concepts for way in self.spellings(concept) for term in way.split()}

    @property
    def says_nothing(self) -> bool:
        """Text that holds no term, or only exclusions. It matches nothing, while `site:` alone matches."""
        query = self.query
        return not self.concepts and bool(query.words or query.phrases or (query.without and not query.sites))

    @property
    def reading(self) -> Reading:
        query = self.query
        return Reading(
            topic=query.name,
            changes=[],
            as_typed=None,
            language=query.language,
            since=query.since,
            until=query.until,
        )

    @property
    def also(self) -> list[str]:
        leading = (
            each for concept in self.concepts for each in ([concept] if concept.learned else concept.walk())
        )
        labels = (same.label for concept in leading for same in self.equivalents(concept))
        return list(dict.fromkeys([*self.respelled, *labels]))


def understand(store: Store, query: Query, *, expand: bool) -> Meaning:
    loose = _query_tokens(query.words)
    quoted = [found for phrase in query.phrases if (found := _query_tokens(phrase.split()))]
    unwanted = [found for text in query.without if (found := _query_tokens(text.split()))]
    runs = [loose, *quoted, *unwanted]
    if sum(map(len, runs)) > MAX_TERMS:
        raise BadInput(f"The query (q) has more than {MAX_TERMS} words.")
    if sum(map(len, runs)) > MAX_EXPANDED_TERMS:
        literal = [*zip(loose, strict=True), *quoted]
        return Meaning(query, [_literal(run) for run in literal], [_literal(run) for run in unwanted])
    written = [token for word in query.words for token in tokens(word) or _as_written(word)]
    known = read_learned(store, _terms_in([*runs, written]))
    # A word in which MeCab sees no noun still counts if bloggers tag with it, as 그리다 does in 그리다 풍경.
    typed = [token for token in written if token in loose or token.term in known] or loose
    asked = typed
    if len(typed) <= LONGEST_JOIN:
        unknown = (token for token in typed if token.term not in known)
        known |= read_learned(store, {term for token in unknown for term in wording.near(token)})
        asked = [word for token in typed for word in wording.as_bloggers_write(token, known, respell=expand)]
    if expand:
        asked = wording.topic_of(asked, query.words, known)
    if asked != typed:
        known |= read_learned(store, _terms_in([asked]) - known.keys())
    return Meaning(
        query,
        _loose_concepts(asked, known) + [_concept(run, known, exact=True) for run in quoted],
        [_concept(run, known, exact=True) for run in unwanted],
        expand,
        reworded=asked != typed,
        respelled=[known[token.term].label for token in asked if isinstance(token, wording.Respelled)],
    )


def read_learned(store: Store, terms: set[str]) -> dict[str, Learned]:
    if not terms:
        return {}
    body = {"query": {"terms": {"term": sorted(terms)}}, "size": len(terms)}
    found = (Learned.of(hit["_source"]) for hit in store.search("terms", body)["hits"]["hits"])
    return {learned.term: learned for learned in found}


def _terms_in(runs: Iterable[Sequence[Token]]) -> set[str]:
    """Of each run: the whole, its pairs and its words."""
    return {_term(group) for run in runs for group in (run, *pairwise(run), *zip(run, strict=True)) if group}


def _query_tokens(words: Sequence[str]) -> list[Token]:
    """With no noun to go by, take the words as they are: "it" is then IT, and a Korean word a name."""
    found = tokens(" ".join(words))
    return found or [token for word in words for token in _as_stop_word(word) or _as_written(word)]


def _as_stop_word(word: str) -> list[Token]:
    return [Token(squeezed(word), squeezed(word))] if squeezed(word) in STOP_WORDS else []


def _as_written(word: str) -> list[Token]:
    return [Token(run, run) for run in korean_words(word)]


def _loose_concepts(run: Sequence[Token], known: Mapping[str, Learned]) -> list[Concept]:
    """Neighbours that make a known phrase become one concept, and so does a short query as a whole."""
    concepts, position = [], 0
    while position < len(run):
        size = 2 if _term(run[position : position + 2]) in known else 1
        concepts.append(_concept(run[position : position + size], known))
        position += size
    if len(concepts) > 1 and len(run) <= LONGEST_JOIN:
        whole = _concept(run, known)
        return [Concept(whole.term, whole.spellings, whole.learned, tuple(concepts))]
    return concepts


def _concept(run: Sequence[Token], known: Mapping[str, Learned], *, exact: bool = False) -> Concept:
    term = _term(run)
    learned = known.get(term)
    spellings = [" ".join(token.term for token in run), term]
    if len(run) == 1 and isinstance(run[0], wording.Respelled):
        spellings.append(run[0].surface)
    if learned:
        spellings += learned.spellings
    elif len(run) == 1:
        spellings += map(" ".join, wording.halves(run[0]))
    words = () if exact or len(run) == 1 else tuple(_concept([token], known) for token in run)
    return Concept(term, tuple(dict.fromkeys(spellings))[:MAX_SPELLINGS], learned, words, exact)


def _literal(run: Sequence[Token]) -> Concept:
    return Concept(_term(run), (" ".join(token.term for token in run),), exact=True)


def _term(run: Sequence[Token]) -> str:
    return joined([token.term for token in run])
