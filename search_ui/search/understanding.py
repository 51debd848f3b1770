"""Reads a query, once: its words, their spelling, its subject, and the topics that say the same."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from blogspider.errors import BadInput
from blogspider.model.learned import Equivalent, Learned
from blogspider.text import asking
from blogspider.text.analysis import Token, is_korean, joined, korean_words, squeezed, title_pairs, tokens
from blogspider.text.english import STOP_WORDS
from blogspider.text.filler import is_filler
from blogspider.text.frequency import frequency
from search_ui.search import spelling
from search_ui.search.lexicon import Lexicon
from search_ui.search.meaning import Concept, Meaning, Subject
from search_ui.search.other_words import OtherWords
from search_ui.search.results import Change
from search_ui.search.sentences import (
    LONGEST_KEYWORDS,
    Word,
    are_one_name,
    is_list,
    subject_of,
    without_unwanted,
)
from search_ui.search.syntax import Alternative, Query

# The engine takes about 1,000 clauses, so a long query is searched only as it is spelled.
MAX_TERMS = 100
MAX_SENTENCE_TERMS = 30
MAX_EXPANDED_TERMS = 8
MAX_EXPANDED_ALTERNATIVES = 3
MAX_SPELLINGS = 5
LONGEST_JOIN = 3
LONGEST_BROADENED = 4


def understand(query: Query, lexicon: Lexicon, other_words: OtherWords | None) -> Meaning:
    """Without `other_words`, the query is taken as it is typed."""
    return _Reader(query, lexicon, other_words).meaning()


def broader(meaning: Meaning, lexicon: Lexicon, other_words: OtherWords) -> Iterator[Meaning]:
    """The subject with ever fewer words. Those that say least go first, so the rarest one is always kept."""
    if len(meaning.subjects) != 1 or meaning.query.has_phrases:
        return
    (subject,) = meaning.subjects
    words = subject.words if len(subject.words) > 1 else list(subject.words[0].words)

    def emptiness(word: Concept) -> tuple[bool, float]:
        is_empty = is_filler(word.term) or word.label.lower() in asking.WORDS
        return is_empty, max(map(frequency, word.label.split())) if len(word.label.split()) == 1 else 0

    for word in sorted(words, key=emptiness, reverse=True)[:-1] if len(words) <= LONGEST_BROADENED else ():
        words = [each for each in words if each is not word]
        text = " ".join(each.label for each in words)
        read = understand(
            replace(meaning.query, alternatives=[Alternative(text.split())]), lexicon, other_words
        )
        changes = [change for change in meaning.changes if change.kind != "meaning"]
        yield replace(
            read,
            query=meaning.query,
            changes=[*changes, Change("broader", subject.text, text), *read.changes],
        )


def terms_to_fetch(texts: Iterable[str]) -> set[str]:
    """All that reading these texts looks up if they are topics, so that one request can serve many."""
    return {term for text in texts for term in _lookups([word.token for word in _words(text.split())])}


class _Reader:
    def __init__(self, query: Query, lexicon: Lexicon, other_words: OtherWords | None) -> None:
        self._query, self._lexicon, self._other_words = query, lexicon, other_words
        self._changes: list[Change] = []
        self._typed = query.name
        self._left_out: list[str] = []  # The exclusions that were asked for in words.
        self._typos: dict[str, Token] = {}  # By the term that mends each.
        self._names: dict[
            str, str
        ] = {}  # As typed, by what is left of each without grammar: 김고은, by 김고.

    def meaning(self) -> Meaning:
        query = self._query = self._retyped(self._query) if self._other_words else self._query
        unwanted = _runs(query.without)
        loose = [_query_tokens(each.words) for each in query.alternatives]
        quoted = [_runs(each.phrases) for each in query.alternatives]
        exact = [*chain.from_iterable(quoted), *unwanted]
        size = sum(map(len, [*loose, *exact]))
        if size > MAX_TERMS:
            raise BadInput(f"The query (q) has more than {MAX_TERMS} words.")
        if size <= MAX_SENTENCE_TERMS:
            texts = (" ".join(each.words) for each in query.alternatives)
            self._lexicon.fetch(terms_to_fetch(texts) | {_term(run) for run in exact})
            loose = [self._asked(each) for each in query.alternatives]
        is_long = sum(map(len, [*loose, *exact])) > MAX_EXPANDED_TERMS
        if not is_long:
            self._lexicon.fetch(chain.from_iterable(map(_phrases_in, loose)))
        subjects = [
            self._subject(run, phrases, is_long, typed)
            for run, phrases, typed in zip(loose, quoted, query.alternatives, strict=True)
            if run or phrases
        ]
        without = [_literal(run) if is_long else self._concept(run, exact=True) for run in unwanted]
        notice = self._other_words.notice if self._other_words else None
        return Meaning(query, subjects, without, self._changes, notice)

    def _retyped(self, query: Query) -> Query:
        """With what a request leaves out as exclusions, and with the keyboard in the right mode."""
        alternatives, without = [], list(query.without)
        for each in query.alternatives:
            words, unwanted = without_unwanted(each.words)
            self._left_out += [f"-{word}" for word in unwanted]
            if len(words) <= LONGEST_KEYWORDS:
                self._lexicon.fetch(terms_to_fetch([" ".join(words)]))
                meant = [spelling.in_other_mode(word, self._lexicon) or word for word in words]
                self._changes += [
                    Change("spelling", *pair) for pair in zip(words, meant, strict=True) if pair[0] != pair[1]
                ]
                words = meant
            alternatives.append(Alternative(words, each.phrases))
            without += unwanted
        return replace(query, alternatives=alternatives, without=without)

    def _asked(self, alternative: Alternative) -> list[Token]:
        typed = alternative.words
        # A word in which MeCab sees no noun still counts if bloggers tag with it, as 그리다 does.
        words = [word for word in _words(typed) if word.is_analysed or word.token.term in self._lexicon]
        words = words or [Word(token, 0) for token in _query_tokens(typed)]
        if len(words) == 1 and words[0].token.term not in self._lexicon and is_korean(typed[0]):
            words = self._as_one_typo(typed) or words
        words = [each for word in words for each in self._as_bloggers_write(word)]
        subject = words
        if self._other_words:
            subject = subject_of(
                words, typed, self._lexicon, may_be_empty=bool(alternative.phrases or self._query.likes)
            )
        run = [word.token for word in subject]
        if (
            len(subject) == len(words) <= LONGEST_JOIN
        ):  # No sentence, so an ending may well be part of a name.
            self._names |= {
                w.token.term: w.token.term + w.tail
                for w in words
                if w.tail and is_korean(w.token.term + w.tail)
            }
        mended = (token for token in run if token.term in self._typos)
        self._changes += [Change("spelling", self._typos[each.term].surface, each.surface) for each in mended]
        if subject != words or self._left_out:
            read = _quoted_text(run, _runs(alternative.phrases)) or self._query.likes_text
            self._changes.append(
                Change(
                    "subject",
                    self._typed if self._left_out else " ".join(typed),
                    " ".join([read, *self._left_out]),
                )
            )
        return run

    def _as_one_typo(self, typed: Sequence[str]) -> list[Word]:
        """MeCab takes the end of a misspelled word for grammar: 께임 gives 께."""
        whole = _as_written(typed[0]) if len(typed) == 1 else []
        if len(whole) == 1 and whole != tokens(typed[0]) and (mended := self._mended(whole[0])):
            return [Word(mended, 0)]
        return []

    def _as_bloggers_write(self, word: Word) -> list[Word]:
        """A word that is no topic may be one in another spelling, or two with no space between them."""
        if mended := self._mended(word.token):
            return [replace(word, token=mended)]
        for first, second in _halves(word.token) if word.token.term not in self._lexicon else ():
            if all(len(half) > 1 and half in self._lexicon for half in (first, second)):
                return [Word(Token(first, first), word.place), replace(word, token=Token(second, second))]
        return [word]

    def _mended(self, token: Token) -> Token | None:
        if (
            not self._other_words
            or token.is_adjective
            or not (topic := spelling.mended(token, self._lexicon))
        ):
            return None
        self._typos[topic.term] = token
        return Token(topic.term, topic.label)

    def _subject(
        self, run: list[Token], phrases: list[list[Token]], is_long: bool, typed: Alternative
    ) -> Subject:
        text = _quoted_text(run, phrases)
        titles = [each for each in typed.phrases if _query_tokens(each.split())]
        if is_long:
            return Subject(text, [_literal(each) for each in (*zip(run, strict=True), *phrases)])
        concepts = self._loose_concepts(run)
        concepts += [self._quoted(phrase, title) for phrase, title in zip(phrases, titles, strict=True)]
        if any(concept.title_pairs for concept in concepts):
            text = " ".join([_text(run), *(f'"{title}"' for title in titles)]).strip()
        subject = Subject(text, concepts)
        if self._other_words and not phrases and len(self._query.alternatives) <= MAX_EXPANDED_ALTERNATIVES:
            subject = replace(
                subject,
                is_list=not concepts[0].is_name and is_list(run, list(_words(typed.words)), typed.words),
            )
            subject = replace(subject, neighbours=self._other_words.neighbours(subject, self._query.language))
            self._changes += [Change("meaning", text, synonym.label) for synonym in subject.synonyms]
        return subject

    def _quoted(self, run: Sequence[Token], typed: str) -> Concept:
        """Function words are not indexed, but for those of titles. Quoted alone, they can be nothing else."""
        concept, has_terms = self._concept(run, exact=True), bool(tokens(typed))
        if not (pairs := tuple(title_pairs(typed if has_terms else typed.title()))):
            return concept
        return replace(concept, title_pairs=pairs, spellings=concept.spellings if has_terms else ())

    def _loose_concepts(self, run: Sequence[Token]) -> list[Concept]:
        """Two words that make a known phrase become one concept, and so does a short query as a whole."""
        concepts, position = [], 0
        while position < len(run):
            size = 2 if _term(run[position : position + 2]) in self._lexicon else 1
            concepts.append(self._concept(run[position : position + size]))
            position += size
        if len(concepts) > 1 and len(run) <= LONGEST_JOIN:
            is_name = (
                len(run) == 2 and all(each.learned for each in concepts) and are_one_name(run, self._lexicon)
            )
            return [replace(self._concept(run), words=tuple(concepts), is_name=is_name)]
        return concepts

    def _concept(self, run: Sequence[Token], *, exact: bool = False) -> Concept:
        term = _term(run)
        learned: Learned | None = self._lexicon.get(term)
        spellings = [" ".join(token.term for token in run), term]
        if not exact and term in self._typos:
            spellings.append(self._typos[term].term)
        if learned:
            spellings += learned.spellings
        elif len(run) == 1:
            spellings += map(" ".join, _halves(run[0]))
            spellings += spelling.with_a_mark(run[0]) if self._other_words and not exact else []
        same = list(learned.same) if learned and self._other_words and not exact else []
        same += [Equivalent(self._names[term], "", [])] if term in self._names else []
        return Concept(
            term,
            _text(run),
            tuple(dict.fromkeys(spellings))[:MAX_SPELLINGS],
            learned,
            equivalents=tuple(same),
            words=() if exact or len(run) == 1 else tuple(self._concept([token]) for token in run),
            exact=exact,
        )


def _words(typed: Sequence[str]) -> Iterator[Word]:
    for place, word in enumerate(typed):
        before = typed[place - 1] if place else ""
        analysed = tokens(f"{before} {word}")[len(tokens(before)) :]  # 개 is a dog, but not in 세 개.
        for token in analysed if tokens(word) else _as_written(word):
            tail = word.rpartition(token.surface)[2] if token.surface in word else ""
            yield Word(token, place, tail, is_analysed=bool(analysed))


def _lookups(run: Sequence[Token]) -> Iterator[str]:
    yield from _phrases_in(run)
    for token in run:
        yield from spelling.variants(token)
        yield from chain.from_iterable(_halves(token))


def _phrases_in(run: Sequence[Token]) -> Iterator[str]:
    """The whole, its pairs and its words."""
    return (_term(group) for group in (run, *pairwise(run), *zip(run, strict=True)) if group)


def _halves(token: Token) -> Iterator[tuple[str, str]]:
    """Where a Korean compound could have a space."""
    parts = token.parts
    return (("".join(parts[:cut]), "".join(parts[cut:])) for cut in range(1, len(parts)))


def _runs(texts: Iterable[str]) -> list[list[Token]]:
    return [run for text in texts if (run := _query_tokens(text.split()))]


def _query_tokens(words: Sequence[str]) -> list[Token]:
    """With no noun to go by, take the words as they are: "it" is then IT, and a Korean word a name."""
    found = tokens(" ".join(words))
    return found or [token for word in words for token in _as_stop_word(word) or _as_written(word)]


def _as_stop_word(word: str) -> list[Token]:
    return [Token(squeezed(word), squeezed(word))] if squeezed(word) in STOP_WORDS else []


def _as_written(word: str) -> list[Token]:
    return [Token(run, run) for run in korean_words(word)]


def _literal(run: Sequence[Token]) -> Concept:
    return Concept(_term(run), _text(run), (" ".join(token.term for token in run),), exact=True)


def _term(run: Sequence[Token]) -> str:
    return joined([token.term for token in run])


def _text(run: Sequence[Token]) -> str:
    return " ".join(token.surface for token in run)


def _quoted_text(run: Sequence[Token], phrases: Iterable[Sequence[Token]]) -> str:
    return " ".join(filter(None, [_text(run), *(f'"{_text(phrase)}"' for phrase in phrases)]))
