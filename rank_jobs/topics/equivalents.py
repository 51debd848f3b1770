"""Words that name one topic: 파이썬 and python, or vegan and veganism."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice

from blogspider.text.analysis import is_korean, squeezed
from blogspider.text.english import kin
from blogspider.text.transliteration import shared_sounds

CANDIDATES = 5
MOST_EQUIVALENTS = 2
# A short word can sound like another by chance, so it must go with it more often.
LEAST_OVERLAP = 0.2
LEAST_OVERLAP_IF_SHORT = 0.35

Related = Iterable[tuple[str, float]]  # A topic's related terms, best first, with their overlap.


def equivalents(topics: Iterable[tuple[str, Related]], labels: Mapping[str, str]) -> dict[str, list[str]]:
    """Words that go together in posts, and sound alike or are kin. The earlier topics' pairs win.

    Going together is not enough: it would make 컨테이너 the same as docker. Translations stay related terms.
    """
    same = defaultdict(list)
    for term, related in topics:
        for other in (_sounding_alike if is_korean(term) else _kindred)(term, related, labels):
            same[term].append(other)
            same[other].append(term)
    return {term: list(dict.fromkeys(found))[:MOST_EQUIVALENTS] for term, found in same.items()}


def _kindred(english: str, related: Related, labels: Mapping[str, str]) -> list[str]:
    family = kin(labels.get(english, english).lower())
    return [term for term, overlap in related if term in family and overlap >= LEAST_OVERLAP_IF_SHORT]


def _sounding_alike(korean: str, related: Related, labels: Mapping[str, str]) -> list[str]:
    """The closest such word, and its other spellings: "machine learning" and "MachineLearning"."""
    found = {}
    close = ((term, overlap) for term, overlap in related if overlap >= LEAST_OVERLAP and term.isascii())
    for term, overlap in islice(close, CANDIDATES):
        spelled = squeezed(labels.get(term, term))
        sounds = shared_sounds(korean, spelled)
        if sounds > 2 or (sounds == 2 and overlap >= LEAST_OVERLAP_IF_SHORT):
            found[term] = spelled
    return [term for term, spelled in found.items() if spelled == next(iter(found.values()))]
