"""A blog's analysed posts as arrays of term numbers, and the counts taken from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import count, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blogspider.model.records import Json

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BREAK = 0  # Ends a title, a tag or a body, so that no phrase runs across.
_BREAK_TERM = "|"


class Field(IntEnum):
    TITLE = 0
    TAG = 1
    CATEGORY = 2
    BODY = 3


SOURCE_FIELDS = tuple(f"{field.name.lower()}_terms" for field in Field)


class Vocabulary:
    """Numbers terms as they come."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self.number(_BREAK_TERM)

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, term: str) -> int:
        return self._numbers[term]

    def numbers(self, terms: list[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._numbers.__getitem__, terms), np.int32, len(terms))

    def find(self, term: str) -> int | None:
        return self._numbers.get(term)

    def table(self, values: Mapping[str, float]) -> Floats:
        """The values by term number, with 0 for other terms."""
        return np.fromiter(map(values.get, self._numbers, repeat(0)), float, len(self))

    def terms(self) -> list[str]:
        return list(self._numbers)


class Occurrences(NamedTuple):
    """One entry each time that a term is written."""

    term: Ints
    post: Ints
    field: Ints


class BlogText(NamedTuple):
    key: str
    tokens: NDArray[np.int32]
    lengths: Ints  # Tokens in each field of each post, breaks included: posts by fields.

    @property
    def posts(self) -> int:
        return len(self.lengths)

    def occurrences(self) -> Occurrences:
        slot = np.repeat(np.arange(self.lengths.size), self.lengths.ravel())
        return Occurrences(self.tokens.astype(np.int64), slot // len(Field), slot % len(Field))


class Counts(NamedTuple):
    """One entry for each term of each post, sorted by term and then by post."""

    term: Ints
    post: Ints
    times: Floats  # Entries by fields.


def read_text(key: str, posts: Iterable[Json], vocabulary: Vocabulary) -> BlogText:
    tokens, lengths = [], []
    for post in posts:
        words: list[str] = []
        for field in SOURCE_FIELDS:
            before, value = len(words), post[field]
            for text in [value] if isinstance(value, str) else value:
                words += text.split()
                words.append(_BREAK_TERM)
            lengths.append(len(words) - before)
        tokens.append(vocabulary.numbers(words))
    return BlogText(key, np.concatenate(tokens), np.array(lengths).reshape(-1, len(Field)))


def tally(found: Occurrences) -> Counts:
    words = found.term != BREAK
    pairs, entry = np.unique(pair(found.term[words], found.post[words]), return_inverse=True)
    times = np.bincount(entry * len(Field) + found.field[words], minlength=len(pairs) * len(Field))
    return Counts(*unpair(pairs), times.reshape(-1, len(Field)).astype(float))


def pair(first: Ints, second: Ints) -> Ints:
    """Two numbers in one, which sorts as the pair would."""
    return first << 32 | second


def unpair(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def look_up(ordered: Ints, wanted: Ints) -> tuple[Flags, Ints]:
    """Which of `wanted` are in `ordered`, and where those are."""
    places = np.searchsorted(ordered, wanted)
    found = places < len(ordered)
    found[found] = ordered[places[found]] == wanted[found]
    return found, places[found]
