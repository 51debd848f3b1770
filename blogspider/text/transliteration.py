"""Whether a Korean word may be an English one spelled by its sound, as 파이썬 is "python"."""

import re
import unicodedata

# Both spellings are reduced to their consonants, with those that Korean does not tell apart merged.
_INITIALS = dict(zip("ᄀᄁᄏᄂᄃᄄᄐᄅᄆᄇᄈᄑᄉᄊᄌᄍᄎ", "kkkntttlmpppsssss", strict=True))
_FINALS = dict(zip("ᆨᆫᆯᆷᆸᆺᆼ", "knlmptn", strict=True))
_ENGLISH = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        (r"(?<=[aeiouy])r(?![aeiouy])|gh(?![aeiou])", ""),
        (r"ng(?![aeiouy])", "n"),
        (r"t(?=i[ao])|th|t?ch|d?g(?=[eiy])|c(?=[eiy])|[jz]", "s"),
        (r"x", "ks"),
        (r"[cgq]", "k"),
        (r"[bfv]", "p"),
        (r"d", "t"),
        (r"r", "l"),
        (r"[^kntlmps]", ""),
    )
]


def shared_sounds(korean: str, english: str) -> int:
    """How many consonants the words have, if those are the same. Otherwise 0."""
    keys, spelled = unicodedata.normalize("NFD", korean), english.lower()
    if (keys[0] == "ᄋ") != (spelled[0] in "aeiouwy"):
        return 0
    heard = "".join(_INITIALS.get(key) or _FINALS.get(key, "") for key in keys)
    for spelling, sound in _ENGLISH:
        spelled = spelling.sub(sound, spelled)
    heard, spelled = _undoubled(heard), _undoubled(spelled)
    return len(heard) if heard in (spelled, spelled.removesuffix("s")) else 0


def _undoubled(consonants: str) -> str:
    return re.sub(r"(.)\1+", r"\1", consonants)
