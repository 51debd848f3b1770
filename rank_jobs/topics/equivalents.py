"""Words that mean the same in Korean and in English, such as 파이썬 and python."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from blogspider.core.analysis import is_korean
from rank_jobs.topics.sounds import sounds_like

CANDIDATES = 5
LEAST_OVERLAP = 0.2
MOST_EQUIVALENTS = 2

Neighbours = Mapping[str, Mapping[str, float]]  # Each topic's related terms, best first, with their overlap.


def equivalents(neighbours: Neighbours, labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Words that go together in posts and sound alike.

    Going together is not enough: it would make 컨테이너 the same as docker. Translations stay related terms.
    """
    same = defaultdict(list)
    for korean, related in neighbours.items():
        if is_korean(korean):
            close = (term for term, overlap in related.items() if overlap >= LEAST_OVERLAP)
            for english in islice(filter(str.isascii, close), CANDIDATES):
                if sounds_like(korean, labels.get(english, english)):
                    same[korean].append(english)
                    same[english].append(korean)
    return {
        term: sorted(found, key=lambda other: -neighbours[term].get(other, 0))[:MOST_EQUIVALENTS]
        for term, found in same.items()
    }
