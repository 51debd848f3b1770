"""How common a word is in its language at large, by the lists of the wordfreq package."""

import math
from functools import cache

from blogspider.text.analysis import is_korean


def frequency(word: str) -> float:
    """On the Zipf scale: 6 for "people", 3 for once in a million words, and 0 if the list lacks it."""
    share = _shares("ko" if is_korean(word) else "en").get(word.lower())
    return math.log10(share) + 9 if share else 0


@cache
def _shares(language: str) -> dict[str, float]:
    import wordfreq  # It takes longer to load than most searches take, and few need it.

    return dict(wordfreq.get_frequency_dict(language))
