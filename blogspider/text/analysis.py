"""The one text analyser, for posts and for queries.

Each space-separated word is analysed alone, so it gives the same terms wherever it stands. The exceptions are
a few Korean nouns that are grammar after certain words: 개 is a dog, but not in 세 개.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from blogspider.model.records import Json, Post
from blogspider.model.unicode import normalized
from blogspider.text.english import STOP_WORDS, stem
from blogspider.text.korean import HOMONYMS, adjective, is_bound, noun_parts

LONGEST_TERM = 40
CACHED_WORDS = 300_000

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # Letters, though not to \w.
_LETTERS = rf"(?:[^\W_가-힣ᄀ-ᇿ{_UNSPACED}]++|[{_MARKS}]++)++"
_RUN = re.compile(
    rf"(?P<korean>[가-힣]+)|(?P<unspaced>[{_UNSPACED}]+)"
    r"|(?P<symbolic>(?:[A-Za-z]++\+\+|[A-Za-z]#|[A-Za-z]{1,2}&[A-Za-z])(?![A-Za-z]))"  # C++, C#, R&B
    r"|(?P<initials>[A-Za-z](?:\.[A-Za-z])++(?![A-Za-z0-9]))"
    rf"|(?P<spelled>{_LETTERS}(?:['’]{_LETTERS})?)"
)
_OPENERS = "([{<#\"'“‘「『《〈,./·:|-_"  # After these comes a new word, not a particle.
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
# Letters that an English keyboard lacks, and that are no plain letter with an accent.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øłđðıħ’", "olddih'", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_FORMULA = re.compile(r"[\\{}^]|\$[A-Za-z]")
_CAPITALISED_PAIR = re.compile(r"\b([A-Z][A-Za-z]{0,39}+) (?=([A-Z][A-Za-z]{0,39}+))")
_PUNCTUATION = '.,;:!?()[]"“”'
_KOREAN = re.compile("[가-힣]")
_HOMONYM = re.compile(rf"[{HOMONYMS}](?<=\S .)[가-힣]*")
_CONTRACTION = re.compile(r"(?:n't|'(?:s|m|d|re|ve|ll))$")
_TWO_KEY_VOWELS = dict(
    unicodedata.normalize("NFKD", vowel).split()
    for vowel in ("ㅘ ㅗㅏ", "ㅙ ㅗㅐ", "ㅚ ㅗㅣ", "ㅝ ㅜㅓ", "ㅞ ㅜㅔ", "ㅟ ㅜㅣ", "ㅢ ㅡㅣ")
)

_noun_parts = lru_cache(CACHED_WORDS // 4)(noun_parts)
_is_bound = lru_cache(CACHED_WORDS // 4)(is_bound)


class Token(NamedTuple):
    term: str
    surface: str  # As it was written.
    parts: tuple[str, ...] = ()  # The nouns of a Korean compound, in order.
    is_adjective: bool = False  # A Korean one. Its term is its dictionary form.


def tokens(text: str) -> list[Token]:
    return list(chain.from_iterable(map(word_tokens, _words(text))))


def terms(text: str) -> str:
    """The terms of `text`, separated by spaces, as the engine's whitespace analyzer takes them."""
    return _terms_and_parts(text)[0]


def post_terms(post: Post) -> Json:
    """The searchable fields of a post. Lists keep a phrase from running from one tag into the next."""
    parts: list[str] = []

    def analysed(texts: Iterable[str]) -> list[str]:
        pairs = [_terms_and_parts(text) for text in texts]
        parts.extend(found for _, found in pairs)
        return [found for found, _ in pairs]

    def labels(texts: Sequence[str]) -> list[str]:
        pairs = zip(analysed(texts), texts, strict=True)
        return [found or " ".join(korean_words(text)) for found, text in pairs]

    titles = title_pairs("\n".join([post.title, *post.tags, post.text]))
    return {
        "title_terms": analysed([post.title])[0],
        "tag_terms": labels(post.tags),
        "category_terms": labels(post.categories),
        "body_terms": analysed([post.text])[0],
        "part_terms": " ".join(dict.fromkeys(" ".join(parts).split() + titles)),
        "label_part_terms": _terms_and_parts(" ".join([*post.tags, *post.categories]))[1],
    }


def title_pairs(text: str) -> list[str]:
    """A term for each two capitalised words of which one is a function word, as in The Who."""
    pairs = ((first.lower(), second.lower()) for first, second in _CAPITALISED_PAIR.findall(text))
    return [f"{first}_{second}" for first, second in pairs if first in STOP_WORDS or second in STOP_WORDS]


def korean_words(text: str) -> list[str]:
    """As they are written. A tag or a query names something even if it has no noun, as in 그리다."""
    runs = _RUN.finditer(normalized("NFKC", text))
    return [run[0] for run in runs if run.lastgroup == "korean" and len(run[0]) <= LONGEST_TERM]


def joined(words: Sequence[str]) -> str:
    """The one term of a phrase, which is also that of its words written together: 딥 러닝, data base."""
    term = "".join(words)
    if len(words) == 1 or not term.isascii():
        return term
    return term if stem(term) in words else stem(term)  # "model s" is not "model".


def squeezed(name: str) -> str:
    """A name without its case, spacing and punctuation."""
    return re.sub(r"[^\w+#]", "", normalized("NFKC", name).casefold())


def keystrokes(text: str) -> str:
    """Hangul as the keys that type it, so that 잡, which shows on the way to 자바, is a prefix of it."""
    return "".join(map(_keys, unicodedata.normalize("NFKD", squeezed(text))))


@lru_cache(1024)
def _keys(letter: str) -> str:
    kind, _, name = unicodedata.name(letter, "").rpartition(" ")
    if kind != "HANGUL JONGSEONG":
        return _TWO_KEY_VOWELS.get(letter, letter)
    try:  # A final consonant may yet become the first of the next syllable.
        return "".join(unicodedata.lookup(f"HANGUL CHOSEONG {key}") for key in name.split("-"))
    except KeyError:
        return letter


def compound_pieces(term: str) -> list[str]:
    return _pieces(_noun_parts(term)) if len(term) > 2 and is_korean(term) else []


def is_korean(term: str) -> bool:
    return "가" <= term[0] <= "힣" and "가" <= term[-1] <= "힣"


@lru_cache(CACHED_WORDS // 4)
def _pieces(parts: tuple[str, ...]) -> list[str]:
    """What a compound holds: 한국프로야구 gives 한국, 프로, 야구, 한국프로 and 프로야구."""
    spans = ((start, size) for size in (1, 2) if size < len(parts) for start in range(len(parts) - size + 1))
    found = ("".join(parts[start : start + size]) for start, size in spans)
    return [piece for piece in dict.fromkeys(found) if len(piece) > 1]


@lru_cache(CACHED_WORDS // 4)
def word_tokens(word: str) -> tuple[Token, ...]:
    return tuple(_analyse(word))


def _words(text: str) -> list[str]:
    text = normalized("NFC", text)
    return (_HOMONYM.sub(_unless_bound, text) if _has_korean(text) else text).split()


def _has_korean(text: str) -> bool:
    return not text.isascii() and bool(_KOREAN.search(text))


def _unless_bound(word: re.Match[str]) -> str:
    noun, start = word[0][0], word.start()
    if _TERMS[word[0]] != noun:
        return word[0]
    previous = word.string[max(0, start - LONGEST_TERM) : start].split()[-1]
    return "" if _is_bound(noun, previous) else word[0]


def _terms_and_parts(text: str) -> tuple[str, str]:
    words = _words(text)
    found = " ".join(filter(None, map(_TERMS.__getitem__, words)))
    return found, " ".join(filter(None, map(_PARTS.__getitem__, words))) if _has_korean(found) else ""


class _Remembered(dict[str, str]):
    """Every word of every post is looked up, and a plain dict does that twice as fast as `lru_cache`."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        if len(self) >= CACHED_WORDS:
            self.clear()
        found = self[word] = self._function(word)
        return found


def _word_terms(word: str) -> str:
    bare = word.strip(_PUNCTUATION)
    if bare != word and bare.isascii() and bare.isalpha():
        return _TERMS[bare]
    return " ".join([token.term for token in _analyse(word)])


def _word_parts(word: str) -> str:
    if len(found := _TERMS[word]) < 3 or found.isascii():
        return ""
    return " ".join([piece for token in _analyse(word) if token.parts for piece in _pieces(token.parts)])


_TERMS, _PARTS = _Remembered(_word_terms), _Remembered(_word_parts)


def _analyse(word: str) -> list[Token]:
    if "://" in word:  # An address says nothing about the topic.
        word = word[: word.index("://")].removesuffix("https").removesuffix("http")
    if word.isascii() and word.isalpha():  # Most words, which need none of the rest.
        token = _token(word, "spelled", False) if len(word) <= LONGEST_TERM else None
        return [token] if token else []
    word = normalized("NFKC", word)
    shortest = 2 if _FORMULA.search(word) else 1  # The R of \mathbb{R} is no language.
    found = []
    for run in _RUN.finditer(word):
        text, kind = run[0], run.lastgroup
        if kind == "unspaced":  # Chinese, Japanese, Thai: overlapping pairs need no dictionary.
            found += [Token(text[i : i + 2], text[i : i + 2]) for i in range(max(1, len(text) - 1))]
        elif len(text) <= LONGEST_TERM and (len(text) >= shortest or kind == "korean"):
            attached = kind == "korean" and run.start() > 0 and word[run.start() - 1] not in _OPENERS
            if token := _token(text, kind, attached):
                found.append(token)
    return found


@lru_cache(CACHED_WORDS // 2)
def _token(text: str, kind: str | None, attached: bool) -> Token | None:
    if kind == "korean":
        parts = noun_parts(text, attached)
        if noun := "".join(parts):
            return Token(noun, noun, parts if len(parts) > 1 else ())
        term = None if attached else adjective(text)
        return Token(term, text, is_adjective=True) if term else None
    if kind == "initials":
        return Token(stem(text.replace(".", "").lower()), text)
    term = text.lower() if kind == "symbolic" else _spelled_term(text)
    return Token(term, text) if term else None


def _spelled_term(text: str) -> str:
    word = text.casefold()
    if not word.isascii():
        word = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)
        word = unicodedata.normalize("NFC", word)
    if "'" in word:
        word = _CONTRACTION.sub("", word)
    if word in STOP_WORDS:
        return word if text in ("IT", "US", "WHO") else ""  # In capitals, these three are names.
    return stem(word) if word.isascii() else word
