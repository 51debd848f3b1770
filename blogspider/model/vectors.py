"""A meaning is a vector of length 1. Searches handle so few that plain Python beats loading NumPy."""

import math
from array import array
from collections.abc import Iterable, Sequence
from operator import mul

Vector = Sequence[float]

SCALE = 127  # A stored vector has a signed byte for each dimension.


def unpacked(packed: bytes) -> Vector:
    return [number / SCALE for number in array("b", packed)]


def cosine(first: Vector, second: Vector) -> float:
    return float(sum(map(mul, first, second)))


def direction(weighted: Iterable[tuple[Vector, float]]) -> Vector:
    """The weighted sum, at length 1. It is empty if nothing has a meaning."""
    total: Vector = []
    for vector, weight in (each for each in weighted if each[0]):
        total = [a + weight * b for a, b in zip(total or [0] * len(vector), vector, strict=False)]
    length = math.hypot(*total)
    return [number / length for number in total] if length else []
