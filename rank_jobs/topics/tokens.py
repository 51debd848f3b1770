"""Analysed posts as arrays of term numbers, and the counts taken from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from rank_jobs.topics.arrays import Floats, Ints, pair, run_starts, unpair

BREAK = 0  # Ends a title, a tag or a body, so that no phrase runs across.
BREAK_TERM = "|"


class Field(IntEnum):
    TITLE = 0
    TAG = 1
    CATEGORY = 2
    BODY = 3


class Vocabulary:
    """Numbers terms as they come. Each partition has its own, and so has each merge."""

    def __init__(self, terms: Iterable[str] = (BREAK_TERM,)) -> None:
        numbers = count()
        self._numbers: defaultdict[str, int] = defaultdict(
            numbers.__next__, zip(terms, numbers, strict=False)
        )

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, term: str) -> bool:
        return term in self._numbers

    def numbers(self, terms: Iterable[str]) -> Ints:
        return np.fromiter(map(self._numbers.__getitem__, terms), np.int64)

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


class Counts(NamedTuple):
    """One entry for each term of each post, sorted by term and then by post."""

    term: Ints
    post: Ints
    times: Floats  # Entries by fields.


def tally(found: Occurrences) -> Counts:
    keys = np.sort(pair(found.term, found.post * len(Field) + found.field)[found.term != BREAK])
    term, slot = unpair(keys)
    post, field = np.divmod(slot, len(Field))
    starts = run_starts(pair(term, post))
    entry = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(keys)))
    times = np.bincount(entry * len(Field) + field, minlength=len(starts) * len(Field))
    return Counts(term[starts], post[starts], times.reshape(-1, len(Field)).astype(float))
