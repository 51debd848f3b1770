"""The English spellings that a Korean word may stand for, if it was borrowed by its sound."""

import re
import unicodedata
from functools import lru_cache

_LENGTHS = range(3, 8)  # Two syllables sound like some English word by chance.


def _table(text: str) -> dict[str, str]:
    pairs = (entry.split("=") for entry in text.split())
    return {unicodedata.normalize("NFC", letters): spelling for letters, spelling in pairs}


# By jamo. The entries of several jamo are sounds that English writes as one. An "e?" is a silent e.
_SPELLINGS = _table("""
    ᄀ=g+|g[hu] ᄁ=g+|[ck] ᄏ=c+|c?k|ch|qu? ᄂ=k?n+ ᄃ=d+|th ᄄ=[dt] ᄐ=t+|th ᄅ=l+|w?r+ ᄆ=m+
    ᄇ=b+|v ᄈ=[bp] ᄑ=p+|f+|ph ᄉ=s+|s?c|[st]h|t ᄊ=s+|c|th ᄌ=[jsg]|z+|dg|th ᄍ=[jz] ᄎ=t?ch|t|zz ᄒ=w?h
    ᅡ=[ao]|a[rh] ᅢ=a ᅣ=[yi]a ᅤ=ya ᅥ=[aeiou]r?|our?|ear|ure|io ᅦ=e|a|ea|ai ᅧ=[iy][aou]r?|[aou] ᅨ=y?e
    ᅩ=o[raw]?|a[uwl]|o[au]r ᅪ=[wu]a ᅫ=[wu]a ᅬ=we ᅭ=y?o ᅮ=u|o[ou]?|ew|ue ᅯ=[wu][aeo]r? ᅰ=[wu]?[ea]
    ᅱ=[wu]?(i|ee) ᅲ=y?u|i?ew ᅳ=[eo]? ᅴ=ui ᅵ=[iye]|e[eay]|ie|ui
    ᆨ=c?k|[cg] ᆫ=n+e? ᆯ=l+e? ᆷ=m+[be]? ᆸ=[bp]e? ᆺ=te? ᆼ=ng?
    ᅦ이=a|a[iy]e?|e[iy]|ea ᅡ이=[iy]|igh|ai ᅡ우=o[uw] ᅩ우=ow? ᆨᄉ=xc?|c?ks|c[cst] ᆯᄅ=l+ ᄋ=y?
    시=(s+|s?c|[st]h|t)([iye]|e[eay])|sh|ch[ie] 쉬=shi?|che 치=(t?ch|t)([iye]|e[eay])|t?ch
    지=([jsgz]|dg)([iye]|e[eay]) ᅵ지=[aiye](d?ge|[gsz][iy])
    샤=[sc]h[aou]r? ᅦ어=[ae]re|air|ear|[ae]yer ᅰ어=w(are|ear)
""")
_SOUND = re.compile("|".join(sorted((unicodedata.normalize("NFD", s) for s in _SPELLINGS), key=len)[::-1]))
_ENDING = "e?s?"


def english_spellings(korean: str) -> str | None:
    """A regular expression, in the syntax that Python and the engine share. For 이맥스 it matches "emacs"."""
    spellings = _spellings(korean)
    return _pattern(spellings) + _ENDING if spellings and len(korean) in _LENGTHS else None


def is_loan_of(korean: str, english: str) -> bool:
    """Whether the Korean word spells the whole of the English one, which is in lower case."""
    spellings = _spellings(korean)
    # Most words differ at once, and the patterns for beginnings are few, while compiling one is slow.
    if not (spellings and all(_compiled(spellings[:size], "").match(english) for size in (1, 2, 3))):
        return False
    return bool(_compiled(spellings, _ENDING).fullmatch(english))


@lru_cache(1)
def _spellings(korean: str) -> tuple[str, ...]:
    """For each sound of the word. Empty if it has one that loan words lack."""
    letters = unicodedata.normalize("NFD", korean)
    sounds = _SOUND.findall(letters)
    return (
        tuple(_SPELLINGS[unicodedata.normalize("NFC", s)] for s in sounds)
        if "".join(sounds) == letters
        else ()
    )


def _pattern(spellings: tuple[str, ...]) -> str:
    return "".join(f"({spelling})" for spelling in spellings)


@lru_cache(4096)
def _compiled(spellings: tuple[str, ...], ending: str) -> re.Pattern[str]:
    return re.compile(_pattern(spellings) + ending)
