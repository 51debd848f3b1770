"""From a word as it was typed to the topic that was meant. Korean is compared key by key."""

import unicodedata
from collections.abc import Iterator
from string import ascii_lowercase

from blogspider.model.learned import Learned
from blogspider.model.records import Json
from blogspider.text.analysis import Token, is_korean, keystrokes, terms, tokens
from blogspider.text.english import kin, stem
from blogspider.text.frequency import frequency
from blogspider.text.keyboard import in_english_mode, in_korean_mode
from blogspider.text.korean import is_common_noun
from search_ui.search import post_queries
from search_ui.search.lexicon import Lexicon
from search_ui.search.parameters import PARAMETERS

# Sounds that Korean writes in more than one way when it borrows a word: 리액트 and 리엑트, 파이썬 and 파이선.
_ALIKE = ("ᅢᅦ", "ᅢᅡ", "ᅢᅥ", "ᅥᅩ", "ᅥᅡ", "ᅦᅵ", "ᅤᅨ", "ᅧᅭ", "ᅫᅬᅰ", "ᄀᄁ", "ᄃᄄ", "ᄇᄈ", "ᄉᄊ", "ᄌᄍ")
_LOAN_WORD_LENGTHS = range(3, 9)  # Shorter words differ from other words by one sound too often.
_CANDIDATES = 5


def variants(token: Token) -> list[str]:
    """An English word's kin, or the spellings of a Korean loan word that differ from it in one sound."""
    if not is_korean(token.term):
        return kin(token.surface.lower())
    letters = unicodedata.normalize("NFD", token.term) if len(token.term) in _LOAN_WORD_LENGTHS else ""
    return [
        unicodedata.normalize("NFC", letters[:place] + other + letters[place + 1 :])
        for place, letter in enumerate(letters)
        for alike in _ALIKE
        if letter in alike
        for other in alike.replace(letter, "")
    ]


def with_a_mark(token: Token) -> list[str]:
    """The terms of an English word if a mark parted a letter or two from it, as in Node.js and Wi-Fi."""
    word = token.surface.lower()
    cuts = (1, 2, len(word) - 2) if len(word) > 3 and word.isascii() and word.isalpha() else ()
    return [parted for cut in cuts if " " in (parted := terms(f"{word[:cut]} {word[cut:]}"))]


def in_other_mode(word: str, lexicon: Lexicon) -> str | None:
    """What the keys of a word that means nothing type in the keyboard's other mode, if that is a topic."""
    found = tokens(word)
    if (
        not word.isalpha()
        or len(word) < 2
        or (len(found) == 1 and found[0].surface == word and found[0].term in lexicon)
    ):
        return None
    if word.isascii():
        topics = lexicon.find({"term": {"keystrokes": in_korean_mode(word)}}, 1) if found else []
        return topics[0].label if topics and not frequency(word) else None
    if not (meant := in_english_mode(word)).isascii() or len(meant) < PARAMETERS.shortest_mended - 1:
        return None
    lexicon.fetch([terms(meant)])
    has_lone_letters = not all(map(is_korean, word))
    is_meant = terms(meant) in lexicon and (has_lone_letters or (len(meant) > 3 and not frequency(word)))
    return meant if is_meant else None


def mended(token: Token, lexicon: Lexicon) -> Learned | None:
    """The topic that stands in for the word, if any. The lexicon must have the word and its `variants`."""
    typed, own = token.surface.lower(), lexicon.get(token.term)
    posts = own.posts if own else 0

    def commoner(topics: list[Learned]) -> Iterator[Learned]:
        return (topic for topic in topics if topic.posts >= PARAMETERS.mending_posts_ratio * posts)

    others = sorted(filter(None, map(lexicon.get, variants(token))), key=lambda topic: -topic.blogs)
    if others and not own and not is_korean(typed):  # "fermentation" is no topic, but "fermenting" is.
        return others[0]
    if is_korean(typed) and (usual := next(commoner(others), None)) and not _is_real(typed):
        return usual
    is_long = len(keystrokes(typed)) >= PARAMETERS.long_word
    established = PARAMETERS.established_posts_if_long if is_long else PARAMETERS.established_posts
    if posts >= established or not _can_be_typo(typed):
        return None
    in_use = post_queries.spelled(typed, post_queries.ALL_FIELDS)
    if is_korean(typed) and is_common_noun(typed) and lexicon.store.count("posts", in_use) > 1:
        return None  # The dictionary and the bloggers both know it.
    found = commoner(lexicon.find(_one_slip_from(typed), _CANDIDATES))
    return next((topic for topic in found if topic.term != token.term and _outweighs(topic, typed)), None)


def _can_be_typo(word: str) -> bool:
    is_plain = is_korean(word) or (word.isascii() and word.isalpha())
    return is_plain and len(keystrokes(word)) >= PARAMETERS.shortest_mended and not _is_real(word)


def _is_real(word: str) -> bool:
    if not is_korean(word):
        return frequency(word) >= PARAMETERS.real_word_frequency
    # MeCab's dictionary tells at this length alone: nearly any two syllables are some forgotten noun, and
    # longer nouns that differ by a key, as 알고리듬 and 알고리즘 do, are one word.
    return frequency(word) >= PARAMETERS.real_korean_word_frequency or (
        len(word) == 3 and is_common_noun(word)
    )


def _outweighs(topic: Learned, typed: str) -> bool:
    """The lists hold rare words as well as common typos. A typo is far rarer than the word that it is of."""
    meant = max(map(frequency, [topic.label, *(word for word in _slips(typed) if stem(word) == topic.term)]))
    return not frequency(typed) or meant - frequency(typed) >= PARAMETERS.mending_gain


def _one_slip_from(word: str) -> Json:
    """Topics that one key more, less, wrong or swapped would give. Few people miss the first key."""
    keys = keystrokes(word)
    # A label has one inflection, so the others are reached through the words of the language.
    inflected = sorted({stem(other) for other in _slips(word)})
    matches = {2: {"bool": {"should": [{"terms": {"term": inflected}}, _fuzzy(keys, 1)]}}}
    if word.isascii() and len(keys) >= PARAMETERS.long_word:
        matches[1] = _fuzzy(keys, 2)
    scored = [{"constant_score": {"filter": query, "boost": score}} for score, query in matches.items()]
    same_start = {"constant_score": {"filter": {"prefix": {"keystrokes": keys[0]}}, "boost": 0.5}}
    return {"bool": {"must": {"dis_max": {"queries": scored}}, "should": same_start}}


def _fuzzy(keys: str, slips: int) -> Json:
    near = {"fuzzy": {"keystrokes": {"value": keys, "fuzziness": slips, "transpositions": True}}}
    return {"bool": {"filter": [near, {"range": {"prominence": {"gt": 0}}}]}}


def _slips(word: str) -> set[str]:
    """The English words that are one slip away."""
    found = set()
    for place in range(len(word) + 1) if word.isascii() else ():
        head, tail = word[:place], word[place:]
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return {other for other in found if other and _is_real(other)}
