"""Two words that are scored as one term, such as "machine learning".

A phrase's term is its words' terms run together, so 딥 러닝 and 딥러닝 are one term.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import msgspec
import numpy as np

from blogspider.text.analysis import is_korean, joined
from rank_jobs.topics.arrays import Ints, look_up, pair
from rank_jobs.topics.tokens import Occurrences, Vocabulary


class Phrase(msgspec.Struct, array_like=True, frozen=True, gc=False):
    first: str
    second: str
    term: str
    is_tag: bool = False
    is_one_word: bool = False  # Written with a stray space.

    @classmethod
    def of(cls, spaced: str) -> Self:
        first, second = spaced.split()
        return cls(first, second, joined((first, second)))

    @property
    def spaced(self) -> str:
        return f"{self.first} {self.second}"


class PhraseFinder:
    """Its time for a partition does not grow with the number of phrases."""

    def __init__(self, phrases: Sequence[Phrase]) -> None:
        self._phrases = phrases
        words = Vocabulary()
        pairs = pair(words.numbers(p.first for p in phrases), words.numbers(p.second for p in phrases))
        self._words = {word: number for number, word in enumerate(words.terms())}
        self._order = np.argsort(pairs)
        self._pairs = pairs[self._order]

    def find(self, found: Occurrences, vocabulary: Vocabulary) -> tuple[Ints, Ints]:
        """Where phrases start, and which they are."""
        word = vocabulary.table(self._words).astype(np.int64)[found.term]
        starts = np.flatnonzero(word[:-1] * word[1:])
        is_phrase, places = look_up(self._pairs, pair(word[starts], word[starts + 1]))
        return starts[is_phrase], self._order[places]

    def join(self, found: Occurrences, vocabulary: Vocabulary) -> tuple[Occurrences, Occurrences, Ints]:
        """Add the phrases, and take away the halves of those that are one word.

        Also gives the words that only qualify the next one, as "craft" does where bloggers tag "craft beer",
        and the phrases' terms.
        """
        starts, which = self.find(found, vocabulary)
        used, which = np.unique(which, return_inverse=True)
        phrases = [self._phrases[number] for number in used]
        terms = vocabulary.numbers(phrase.term for phrase in phrases)
        kept = np.ones(len(found.term), bool)
        solid = starts[np.array([phrase.is_one_word for phrase in phrases], bool)[which]]
        kept[solid] = kept[solid + 1] = False
        qualifying = starts[np.array([phrase.is_tag for phrase in phrases], bool)[which] & kept[starts]]
        whole = Occurrences(
            np.concatenate([found.term[kept], terms[which]]),
            np.concatenate([found.post[kept], found.post[starts]]),
            np.concatenate([found.field[kept], found.field[starts]]),
        )
        return whole, Occurrences(*(column[qualifying] for column in found)), terms


def korean_splits(terms: Iterable[str]) -> Iterator[str]:
    """Each way to write one of the Korean terms as two others."""
    korean = set(filter(is_korean, terms))
    for term in korean:
        for cut in range(1, len(term)) if len(term) > 2 else ():
            if term[:cut] in korean and term[cut:] in korean:
                yield f"{term[:cut]} {term[cut:]}"
