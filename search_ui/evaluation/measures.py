"""How good a ranking is, given the grades of the blogs that were judged. An unjudged blog has grade 0."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

TOP = 10


class Measures(NamedTuple):
    ndcg10: float
    precision: float
    coverage: float
    fitness: float


def measure(ranking: Sequence[str], grades: Mapping[str, int]) -> Measures:
    """At least one blog must be relevant, which is to say graded above 0."""
    gains = [grades.get(blog, 0) for blog in ranking]
    return Measures(
        ndcg10=dcg(gains[:TOP]) / dcg(sorted(grades.values(), reverse=True)[:TOP]),
        precision=_relevant(gains) / max(len(gains), 1),
        coverage=_relevant(gains) / _relevant(grades.values()),
        fitness=_relevant(gains[:TOP]) / max(len(gains[:TOP]), 1),
    )


def dcg(gains: Sequence[int]) -> float:
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains, 1))


def _relevant(grades: Iterable[int]) -> int:
    return sum(grade > 0 for grade in grades)
