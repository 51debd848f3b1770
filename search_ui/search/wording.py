"""Other ways to put a query, for when it is not worded as bloggers word the topic."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, takewhile

from blogspider.model.learned import Learned
from blogspider.text.analysis import Token, is_korean, joined
from blogspider.text.english import kin
from blogspider.text.korean import is_ordinary

_BLOG = frozenset({"blog", "blogger", "블로그", "블로거"})
_PRAISE = frozenset({"best", "top", "good", "추천"})
_RECOMMENDED = "추천"
_BLOG_ABOUT = re.compile(r"\bblog(?:s |(?:gers?)? (?:about|on) )")
_A_BLOG = re.compile(r"\b(?:an?|the|my|your|to|for|of) blog\w*$")  # As in "how to start a blog".

# Sounds that Korean writes in more than one way when it borrows a word: 리액트 and 리엑트, 파이썬 and 파이선.
_ALIKE = ("ᅢᅦ", "ᅢᅡ", "ᅢᅥ", "ᅥᅩ", "ᅥᅡ", "ᅦᅵ", "ᅤᅨ", "ᅧᅭ", "ᅫᅬᅰ", "ᄀᄁ", "ᄃᄄ", "ᄇᄈ", "ᄉᄊ", "ᄌᄍ")
LOAN_WORD_LENGTHS = range(3, 9)  # Shorter words differ from other words by one sound too often.


class Respelled(Token):
    """A term that stands in for the one that was typed, which is its `surface`."""


def topic_of(run: list[Token], words: Sequence[str], known: Mapping[str, Learned]) -> list[Token]:
    """Whoever types "best travel blogs" or "a blog about travel" wants travel, and not the word "blog"."""
    typed = " ".join(words).lower()
    start = int(len(run) > 2 and run[0].term in _PRAISE and joined([t.term for t in run[:2]]) not in known)
    rest = run[start:]
    if len(rest) > 1 and rest[0].term in _BLOG and _BLOG_ABOUT.search(typed):  # A "blog theme" is a topic.
        return rest[1:]
    last_words = list(takewhile(lambda token: token.term in _BLOG | {_RECOMMENDED}, reversed(rest)))
    asks_for_blogs = any(token.term in _BLOG for token in last_words) and not _A_BLOG.search(typed)
    return rest[: -len(last_words)] if asks_for_blogs and len(last_words) < len(rest) else run


def near(token: Token) -> list[str]:
    """The terms that `as_bloggers_write` needs to have looked up."""
    return [*_respellings(token), *chain.from_iterable(halves(token))]


def as_bloggers_write(token: Token, known: Mapping[str, Learned], *, respell: bool) -> list[Token]:
    """A word that is no topic may be one in another form, or two with no space between them."""
    if token.term in known:
        return [token]
    if respell and (others := [known[term] for term in _respellings(token) if term in known]):
        return [Respelled(max(others, key=lambda other: other.blogs).term, token.term)]
    for pair in halves(token):
        if all(len(half) > 1 and half in known for half in pair):
            return [Token(half, half) for half in pair]
    return [token]


def halves(token: Token) -> Iterator[tuple[str, str]]:
    """Where a Korean compound could have a space."""
    parts = token.parts
    return (("".join(parts[:cut]), "".join(parts[cut:])) for cut in range(1, len(parts)))


def _respellings(token: Token) -> list[str]:
    """An English word's kin, or the spellings of a Korean loan word that differ from it in one sound."""
    term = token.term
    if not is_korean(term):
        return kin(token.surface.lower())
    if len(term) not in LOAN_WORD_LENGTHS or is_ordinary(term):  # 모스크 is no misspelling of 머스크.
        return []
    letters = unicodedata.normalize("NFD", term)
    return [
        unicodedata.normalize("NFC", letters[:place] + other + letters[place + 1 :])
        for place, letter in enumerate(letters)
        for alike in _ALIKE
        if letter in alike
        for other in alike.replace(letter, "")
    ]
