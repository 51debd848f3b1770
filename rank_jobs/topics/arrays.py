"""Grouping and joining arrays of numbers."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def pair(first: Ints, second: Ints) -> Ints:
    """Two numbers in one, which sorts as the pair would."""
    return first << 32 | second


def unpair(pairs: Ints) -> tuple[Ints, Ints]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def run_starts(ordered: Ints) -> Ints:
    """Where each run of equal numbers begins."""
    return np.flatnonzero(np.diff(ordered, prepend=-1))


def count_distinct(keys: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Each key, and how many different values it has."""
    pairs = np.sort(pair(keys, values))
    return np.unique(unpair(pairs[run_starts(pairs)])[0], return_counts=True)


def look_up(ordered: Ints, wanted: Ints) -> tuple[Flags, Ints]:
    """Which of `wanted` are in `ordered`, and where those are."""
    places = np.searchsorted(ordered, wanted)
    found = places < len(ordered)
    found[found] = ordered[places[found]] == wanted[found]
    return found, places[found]


def sum_by(keys: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(keys, values, size).astype(float, copy=False)


def add_at(sums: Floats, places: Ints, values: Floats | Ints) -> Floats:
    """`sums` with the values added, and made longer if need be. No place may come twice."""
    if (needed := int(places.max(initial=-1)) + 1) > len(sums):
        sums = np.pad(sums, (0, needed + needed // 4 - len(sums)))
    sums[places] += values
    return sums


class SparseSums:
    """Sums by keys that are too far apart to be places in an array."""

    def __init__(self, columns: int) -> None:
        self._keys: list[Ints] = [np.zeros(0, np.int64)]
        self._values: list[Floats] = [np.zeros((columns, 0))]

    def add(self, keys: Ints, *columns: Floats | Ints) -> None:
        """No key may come twice in one call."""
        self._keys.append(keys)
        self._values.append(np.array(columns, float))
        if sum(map(len, self._keys)) > 2 * len(self._keys[0]):  # So time and memory stay in proportion.
            self.totals()

    def totals(self) -> tuple[Ints, Floats]:
        """The keys in order, and a row of sums for each column."""
        keys = np.sort(np.concatenate(self._keys))
        keys = keys[run_starts(keys)]
        sums = np.zeros((len(self._values[0]), len(keys)))
        for some, values in zip(self._keys, self._values, strict=True):
            sums[:, np.searchsorted(keys, some)] += values
        self._keys, self._values = [keys], [sums]
        return keys, sums
