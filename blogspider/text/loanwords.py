"""The English spellings that a Korean word may stand for, if it was borrowed by its sound."""

import re
import unicodedata

_LENGTHS = range(3, 8)  # Two syllables sound like some English word by chance.


def _table(text: str) -> dict[str, str]:
    pairs = (entry.split("=") for entry in text.split())
    return {unicodedata.normalize("NFC", letters): spelling for letters, spelling in pairs}


# By jamo. The entries of several jamo are sounds that English writes as one.
_SPELLINGS = _table("""
    ᄀ=g+|g[hu] ᄁ=g+|[ck] ᄏ=c+|c?k|ch|qu? ᄂ=k?n+ ᄃ=d+|th ᄄ=[dt] ᄐ=t+|th ᄅ=l+|w?r+ ᄆ=m+
    ᄇ=b+|v ᄈ=[bp] ᄑ=p+|f+|ph ᄉ=s+|s?c|[st]h|t ᄊ=s+|c|th ᄌ=[jsg]|z+|dg ᄍ=[jz] ᄎ=t?ch|t|zz ᄒ=w?h
    ᅡ=[ao]|a[rh] ᅢ=a ᅣ=[yi]a ᅤ=ya ᅥ=[aeou]r?|ir|our?|ear ᅦ=e|a|ea|ai ᅧ=[iy][aou]r?|[aou] ᅨ=y?e ᅩ=o[raw]?|a[uwl]
    ᅪ=[wu]a ᅫ=[wu]a ᅬ=we ᅭ=y?o ᅮ=u|o[ou]?|ew ᅯ=[wu][aeo]r? ᅰ=[wu][ea] ᅱ=[wu](i|ee) ᅲ=y?u|i?ew ᅳ=e? ᅴ=ui
    ᅵ=[iye]|e[eay]|ie ᆨ=c?k|[cg] ᆫ=n+ ᆯ=le? ᆷ=m+b? ᆸ=[bp] ᆺ=t ᆼ=ng?
    ᅦ이=a|a[iy]e?|e[iy]|ea ᅡ이=[iy]|igh ᅡ우=o[uw] ᆨᄉ=x|c?ks|c[cst] ᆯᄅ=l+ ᄋ=y?
""")
_SOUND = re.compile("|".join(sorted((unicodedata.normalize("NFD", s) for s in _SPELLINGS), key=len)[::-1]))


def english_spellings(korean: str) -> str | None:
    """A regular expression, in the syntax that Python and the engine share. For 이맥스 it matches "emacs"."""
    letters = unicodedata.normalize("NFD", korean)
    sounds = _SOUND.findall(letters)
    if len(korean) not in _LENGTHS or "".join(sounds) != letters:
        return None
    return "".join(f"({_SPELLINGS[unicodedata.normalize('NFC', sound)]})" for sound in sounds) + "e?s?"
