"""How good a ranking is, given the grades of the blogs that were judged. An unjudged blog has grade 0."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

TOP = 10
ROUNDING_ERROR = 1e-12


class Measures(NamedTuple):
    ndcg10: float
    precision: float
    coverage: float
    fitness: float
    map: float  # For one query, its average precision.


class Comparison(NamedTuple):
    difference: float
    p: float | None  # None where the queries are too few, or too alike, to tell.


def measure(ranking: Sequence[str], grades: Mapping[str, int], size: int) -> Measures:
    """A blog is relevant if it is graded above 0. Average precision alone looks past the first `size`."""
    gains, relevant = [grades.get(blog, 0) for blog in ranking], _relevant(grades.values())
    if not relevant:
        return Measures(0, 0, 0, 0, 0)
    shown = gains[:size]
    places = [place for place, gain in enumerate(gains, 1) if gain]
    return Measures(
        ndcg10=dcg(shown[:TOP]) / dcg(sorted(grades.values(), reverse=True)[:TOP]),
        precision=_relevant(shown) / max(len(shown), 1),
        coverage=_relevant(shown) / relevant,
        fitness=_relevant(shown[:TOP]) / max(len(shown[:TOP]), 1),
        map=sum(found / place for found, place in enumerate(places, 1)) / relevant,
    )


def mean(measures: Iterable[Measures]) -> Measures:
    return Measures(*map(fmean, zip(*measures, strict=True)))


def compare(first: Sequence[float], second: Sequence[float]) -> Comparison:
    """Student's paired t-test, two-sided, on two rankers' figures for the same queries."""
    from scipy.stats import ttest_rel  # Slow to import.

    differences = [one - other for one, other in zip(first, second, strict=True)]
    varies = pstdev(differences) > ROUNDING_ERROR
    return Comparison(fmean(differences), float(ttest_rel(first, second).pvalue) if varies else None)


def dcg(gains: Sequence[int]) -> float:
    return sum(gain / math.log2(place + 1) for place, gain in enumerate(gains, 1))


def _relevant(grades: Iterable[int]) -> int:
    return sum(grade > 0 for grade in grades)
