"""Other ways to put a query, for when it is not worded as bloggers word the topic."""

import unicodedata
from collections.abc import Iterator, Mapping
from itertools import chain

from blogspider.core.analysis import Token, is_korean
from blogspider.core.learned import Learned

_BLOG = frozenset({"blog", "blogger", "블로그", "블로거"})
_PRAISE = frozenset({"best", "top", "good", "추천"})

# Sounds that Korean writes in more than one way when it borrows a word: 리액트 and 리엑트, 파이썬 and 파이선.
_ALIKE = ("ᅢᅦ", "ᅢᅡ", "ᅢᅥ", "ᅥᅩ", "ᅥᅡ", "ᅦᅵ", "ᅤᅨ", "ᅧᅭ", "ᅫᅬᅰ", "ᄀᄁ", "ᄃᄄ", "ᄇᄈ", "ᄉᄊ", "ᄌᄍ")
LOAN_WORD_LENGTHS = range(3, 9)  # Shorter words differ from other words by one sound too often.


def topic_of(run: list[Token]) -> list[Token]:
    """Whoever types "best travel blogs" or "blogs about travel" wants travel, and not the word "blog"."""
    words = [token for token in run if token.term not in _PRAISE]
    if len(words) > 1 and words[-1].term in _BLOG:
        return words[:-1]
    if len(words) > 1 and words[0].surface.lower() == "blogs":  # A "blog theme" is a topic.
        return words[1:]
    return run


def near(token: Token) -> list[str]:
    """The terms that `as_bloggers_write` needs to have looked up."""
    return [*_respellings(token.term), *chain.from_iterable(halves(token))]


def as_bloggers_write(token: Token, known: Mapping[str, Learned], *, respell: bool) -> list[Token]:
    """A Korean word that is no topic may be one in another spelling, or two with no space between them."""
    if token.term in known:
        return [token]
    if respell and (others := [known[term] for term in _respellings(token.term) if term in known]):
        return [Token(max(others, key=lambda other: other.blogs).term, token.term)]
    for pair in halves(token):
        if all(len(half) > 1 and half in known for half in pair):
            return [Token(half, half) for half in pair]
    return [token]


def is_respelled(token: Token) -> bool:
    return token.term != token.surface and is_korean(token.term)


def halves(token: Token) -> Iterator[tuple[str, str]]:
    """Where a Korean compound could have a space."""
    parts = token.parts
    return (("".join(parts[:cut]), "".join(parts[cut:])) for cut in range(1, len(parts)))


def _respellings(term: str) -> list[str]:
    """The spellings of a Korean loan word that differ from `term` in one sound."""
    if len(term) not in LOAN_WORD_LENGTHS or not is_korean(term):
        return []
    letters = unicodedata.normalize("NFD", term)
    return [
        unicodedata.normalize("NFC", letters[:place] + other + letters[place + 1 :])
        for place, letter in enumerate(letters)
        for alike in _ALIKE
        if letter in alike
        for other in alike.replace(letter, "")
    ]
