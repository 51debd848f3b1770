"""Words that name one topic: 파이썬 and python, or vegan and veganism.

A pair must go together in posts, and one word must also be made from the other. Either alone misleads:
컨테이너 goes with "docker", and 목 sounds like "mock". Translations stay related terms.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from blogspider.text.analysis import is_korean, squeezed
from blogspider.text.english import stem
from blogspider.text.loanwords import is_loan_of
from rank_jobs.topics.parameters import BASE_OVERLAP, DERIVED_OVERLAP, LOAN_OVERLAP, MOST_EQUIVALENTS

Overlaps = Callable[[str], Mapping[str, float]]  # For a topic, how much each related one goes with it.

# These name the act or the creed itself. An -er would be someone else: a designer is not design.
_SUFFIX = re.compile(r"(?<=....)(?:ation|ion|ism)s?$")


def equivalents(topics: Iterable[str], overlaps: Overlaps, labels: Mapping[str, str]) -> dict[str, list[str]]:
    """The pairs of the earlier topics win."""
    same = defaultdict(list)
    for term in topics:
        for other in (
            _originals(term, overlaps, labels) if is_korean(term) else _bases(term, overlaps, labels)
        ):
            same[term].append(other)
            same[other].append(term)
    for term in filter(is_korean, list(same)):  # 블록체인 and 블럭체인 spell one word.
        same[term] += [other for other in same[same[term][0]] if other != term and is_korean(other)]
    return {term: list(dict.fromkeys(found))[:MOST_EQUIVALENTS] for term, found in same.items()}


def _originals(korean: str, overlaps: Overlaps, labels: Mapping[str, str]) -> list[str]:
    """The closest word that it spells, and that one's other terms: "machine learning", "MachineLearning"."""
    least = LOAN_OVERLAP.get(len(korean), 0)
    close = (term for term, overlap in overlaps(korean).items() if overlap >= least and term.isascii())
    if len(korean) == 1:
        close = (term for term in close if korean in overlaps(term))
    spelled = {term: squeezed(labels.get(term, term)) for term in close}
    closest = next((word for word in spelled.values() if is_loan_of(korean, word)), None)
    return [term for term, word in spelled.items() if word == closest]


def _bases(english: str, overlaps: Overlaps, labels: Mapping[str, str]) -> Iterator[str]:
    word = labels.get(english, english).lower()
    if word.isalpha() and (suffix := _SUFFIX.search(word)):
        root = word[: suffix.start()]
        for base in dict.fromkeys(map(stem, (root, root + "e", word[: word.rindex("i")] + "e"))):
            goes_with_base = overlaps(english).get(base, 0) >= DERIVED_OVERLAP
            if goes_with_base and overlaps(base).get(english, 0) >= BASE_OVERLAP:
                yield base
