"""The noun or the adjective in a Korean word, by MeCab with mecab-ko-dic.

MeCab sees the word without its sentence, and has to make something of a noun that its dictionary lacks. So
its reading is checked against its own measure of how unlikely a reading is, and against everyday grammar.
"""

import re
import threading
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from blogspider.text import korean_grammar as grammar

# Tags of the Sejong corpus, which the dictionary uses.
_NOUNS = ("NNG", "NNP", "XR", "UNKNOWN")
_GRAMMAR = ("J", "E", "XSV", "XSA", "VCP", "VCN", "VX", "NNB")
_LIGHT_VERBS = frozenset({"하", "되", "있", "없", "같", "받", "시키", "드리"})
# Bound nouns and determiners. MeCab takes them for plain nouns when it sees a word alone.
_FUNCTION_WORDS = frozenset("수때중한안번의후")
# Bound nouns that are also plain ones, with the word classes that they are bound to.
_QUANTITY = ("SN", "NR", "MM")
_NOMINAL = ("N", "SN", "SL", "UNKNOWN", "XSN", "ETN", "ETM", "MM")
_BOUND_AFTER = {
    "개": _QUANTITY,  # Pieces, or a dog.
    **dict.fromkeys("게점", (*_QUANTITY, "ETM")),  # A thing or a point; or a crab, a mole.
    **dict.fromkeys("등위전", _NOMINAL),  # And so on, above, before; or the back, the stomach, a pancake.
}
HOMONYMS = "".join(_BOUND_AFTER)
# Adjectives that compare, count or judge anything at all, and so say nothing of a subject.
_LIGHT = """
    있 없 같 좋 많 적 크 작 다르 높 낮 낫 싶 나 듯하 똑같 수많 괜찮 새롭
    어떻 어떠하 그렇 그러하 이렇 이러하 저렇 아무렇
"""
_LIGHT_ADJECTIVES = frozenset(_LIGHT.split())
_GRAMMAR_FIRST = "하함적들만지대로"  # After a noun these are grammar, whatever rare word they also spell.
_ANY_NOUN = "사람"

# In MeCab's costs, where a common word is near -1000.
_UNLIKELY = 3000  # The reading is a guess.
_NOUN_BONUS = 1000  # A missed noun cannot be searched, while a false one does little harm.
_ENTRY_BONUS = 1500  # For a noun that the dictionary has whole, such as 실존주의.

_lock = threading.Lock()  # A tagger keeps its lattice between calls.


class _Morpheme(NamedTuple):
    surface: str
    tag: str
    makeup: str  # Of a compound or a contraction: 여행/NNG/*+기/NNG/*


class _Reading(NamedTuple):
    morphemes: list[_Morpheme]
    cost: int
    noun: tuple[str, ...]


@cache
def _tagger() -> Any:
    import mecab_ko

    return mecab_ko.Tagger(r'-F "%m\t%f[0]\t%f[7]\n" -U "%m\tUNKNOWN\t\n" -E "%pc"')


def noun_parts(word: str, attached: bool = False) -> tuple[str, ...]:
    """`word` without its particles and endings, in parts: 프로야구에서 gives ("프로", "야구").

    `attached` says that the word follows something else with no space, as the particle in "Python은" does.
    """
    reading = _best_reading(word, attached)
    noun, stem = "".join(reading.noun), grammar.without_particles(word, 2)
    if noun in _BOUND_AFTER or word in ("개가", "개의", "개와"):  # MeCab knows those as rare nouns.
        is_plain = not attached and (len(word) == 1 or grammar.is_particles(word, 1))
        return (word[0],) if is_plain else ()
    if noun in _FUNCTION_WORDS:
        return ()
    if noun and not attached and (longer := _longer_noun(word, reading)):
        return longer
    if len(noun) < len(stem) < len(word) and not attached and len(reading.morphemes) > 1:
        bare = _read(stem)  # 파리는 can be a verb, and 프라하는 a form of 프라하다.
        if bare.morphemes[-1].tag.startswith(_NOUNS) and bare.cost < reading.cost + _NOUN_BONUS:
            return bare.noun
    if not noun:
        return (grammar.without_tail(word, 2),) if not attached and _is_unknown(stem, reading) else ()
    if noun == word != stem and reading.cost >= _UNLIKELY and not grammar.ends_like_loan_word(word):
        return _cut(reading.noun, len(stem))
    if grammar.is_tail(word, len(noun)) or (reading.cost < _UNLIKELY and grammar.ends_like_verb(stem)):
        return reading.noun
    return (*reading.noun, grammar.without_tail(word, len(noun) + 1)[len(noun) :])  # 템플릿을, not 템플.


def is_common_noun(word: str) -> bool:
    """Whether the dictionary has the word whole, and not as a name."""
    return bool(_common_noun(word))


def adjective(word: str) -> str | None:
    """The dictionary form, if `word` is an adjective: 매운 gives 맵다."""
    reading = _best_reading(word, attached=False)
    first = reading.morphemes[0]
    stem = first.makeup.partition("/")[0] if "+" in first.tag else first.surface
    is_sure = first.tag.startswith("VA") and reading.cost < _UNLIKELY
    return f"{stem}다" if is_sure and stem not in _LIGHT_ADJECTIVES else None


def is_bound(noun: str, previous_word: str) -> bool:
    """Whether one of the `HOMONYMS` only completes the word before it, as 개 does in 세 개."""
    if korean := re.search("[가-힣]+$", previous_word):
        tag = _read(f"{korean[0]} {noun}").morphemes[-2].tag.rpartition("+")[2]
    else:
        tag = "SN" if previous_word[-1].isdigit() else "SF" if previous_word[-1] in ".,:;!?" else "SL"
    return tag.startswith(_BOUND_AFTER[noun])


def _best_reading(word: str, attached: bool) -> _Reading:
    """MeCab takes a lone word for a whole sentence, and few sentences end in a particle. So it would rather
    read 효율성과 as 효율 and 성과. With another word after it, it sees the particle."""
    if word.endswith(("은", "는")):
        return _read(word, attached, followed=True)
    alone = _read(word, attached)
    if word.endswith("의") or "".join(alone.noun) == word != grammar.without_particles(word, 1):
        followed = _read(word, attached, followed=True)
        if len(alone.morphemes) > 1 or not alone.noun or followed.cost < alone.cost - _ENTRY_BONUS:
            return followed
    return alone


def _longer_noun(word: str, reading: _Reading) -> tuple[str, ...]:
    """A noun of the dictionary whose end was taken for grammar: 손님 in 손님은, and not 손."""
    length, last = len("".join(reading.noun)), reading.noun[-1]
    for end in range(len(word) - 1, length, -1):
        is_stem = grammar.is_particles(word, end) and word[end - 1] not in _GRAMMAR_FIRST
        if is_stem and (noun := _common_noun(word[:end])):
            return noun
    # 도 also makes the noun for a degree, as in 정확도. As a particle, no other could follow it.
    if not (word.startswith("도", length) and len(last) > 1):
        return ()
    is_last = len(word) == length + 1
    is_noun = _common_noun(f"{last}도", "를") if is_last else grammar.is_particles(word, length + 1)
    return (*reading.noun, "도") if is_noun else ()


def _common_noun(word: str, particle: str = "") -> tuple[str, ...]:
    first = _read(word + particle).morphemes[0]
    return tuple(_parts(first)) if (first.surface, first.tag) == (word, "NNG") else ()


def _is_unknown(stem: str, reading: _Reading) -> bool:
    """Whether a word with no noun in it is a name that MeCab lacks, as 비건 is: to it, a rare verb form."""
    return (
        reading.cost >= _UNLIKELY
        and len(reading.morphemes) > 1
        and not reading.morphemes[0].tag.startswith(_GRAMMAR)
        and not grammar.ends_like_verb(stem)
    )


def _cut(parts: tuple[str, ...], length: int) -> tuple[str, ...]:
    starts = accumulate(map(len, parts), initial=0)
    return tuple(part[: length - start] for part, start in zip(parts, starts, strict=False) if start < length)


def _read(word: str, attached: bool = False, *, followed: bool = False) -> _Reading:
    with _lock:
        *lines, cost = _tagger().parse("A" * attached + word + f" {_ANY_NOUN}" * followed).splitlines()
    morphemes = [_Morpheme._make(line.split("\t")) for line in lines[attached : len(lines) - followed]]
    return _Reading(morphemes, int(cost), _noun(morphemes))


def _noun(morphemes: list[_Morpheme]) -> tuple[str, ...]:
    """A name that the dictionary lacks comes back as a jumble of word classes, so everything up to the last
    noun is kept: 쿠버네티스 stays whole although 쿠 is read as an interjection."""
    end = 0
    if len(morphemes) > 1 and morphemes[0].tag == "MM" and morphemes[1].tag[0] == "V":
        end = 2 + sum(each.tag[0] == "E" for each in morphemes[2:])  # No verb follows a determiner: a name.
    for position, morpheme in enumerate(morphemes):
        if (
            morpheme.tag.startswith(_NOUNS)
            or (0 < end == position and _continues_noun(morpheme))
            or (not end and morpheme.tag.endswith("ETN") and _names_something(morphemes[: position + 1]))
        ):
            end = max(end, position + 1)
    return tuple(part for morpheme in morphemes[:end] for part in _parts(morpheme))


def _continues_noun(morpheme: _Morpheme) -> bool:
    if morpheme.tag == "XSN":
        return morpheme.surface not in grammar.INFLECTING_SUFFIXES
    if morpheme.tag == "ETN":  # It makes a noun of a verb: 글쓰기.
        return True
    return not (morpheme.tag.startswith(_GRAMMAR) or _is_light_verb(morpheme))


def _names_something(verb: list[_Morpheme]) -> bool:
    """Whether a verb that was made a noun can be a topic, as 달리기 can and 하기 cannot."""
    return not any(_is_light_verb(morpheme) or "EP" in morpheme.tag for morpheme in verb)


def _is_light_verb(morpheme: _Morpheme) -> bool:
    return morpheme.tag[0] == "V" and (morpheme.makeup.partition("/")[0] or morpheme.surface) in _LIGHT_VERBS


def _parts(morpheme: _Morpheme) -> list[str]:
    if "+" in morpheme.makeup:
        parts = [part.partition("/")[0] for part in morpheme.makeup.split("+")]
        if "".join(parts) == morpheme.surface:
            return parts
    return [morpheme.surface]
