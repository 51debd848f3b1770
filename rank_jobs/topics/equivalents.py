"""Words that mean the same in Korean and in English, such as 파이썬 and python."""

from collections import defaultdict
from collections.abc import Mapping

from blogspider.core.analysis import is_korean
from rank_jobs.topics.sounds import sounds_like

CANDIDATES = 3
LEAST_OVERLAP = 0.6
MOST_EQUIVALENTS = 2

Neighbours = Mapping[str, Mapping[str, float]]  # Each topic's related terms, best first, with their overlap.


def equivalents(neighbours: Neighbours, labels: Mapping[str, str]) -> dict[str, list[str]]:
    """A Korean word and an English one must go together in posts, and either sound alike or be each
    other's closest term of all."""
    same = defaultdict(list)
    for korean, related in neighbours.items():
        if is_korean(korean):
            candidates = [term for term in related if term.isascii() and term[0].isalpha()][:CANDIDATES]
            for english in candidates:
                if sounds_like(korean, labels.get(english, english)) or _inseparable(
                    korean, english, neighbours
                ):
                    same[korean].append(english)
                    same[english].append(korean)
                    break
    return {
        term: sorted(found, key=lambda other: -neighbours[term].get(other, 0))[:MOST_EQUIVALENTS]
        for term, found in same.items()
    }


def _inseparable(korean: str, english: str, neighbours: Neighbours) -> bool:
    closest = next(iter(neighbours[korean])), next(filter(is_korean, neighbours[english]), None)
    return closest == (english, korean) and neighbours[korean][english] >= LEAST_OVERLAP
