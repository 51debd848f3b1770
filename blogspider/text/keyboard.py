"""What the same keys type in the other mode of a Korean keyboard."""

import unicodedata

from blogspider.text.analysis import keystrokes

_LATIN = "qwertyuiopasdfghjklzxcvbnmQWERTOP"
_HANGUL = unicodedata.normalize("NFKD", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡㅃㅉㄸㄲㅆㅒㅖ")
_TO_HANGUL = str.maketrans(_LATIN[:26].upper() + _LATIN, _HANGUL[:26] + _HANGUL)  # Shift alters only seven.
_TO_LATIN = str.maketrans(_HANGUL, _LATIN.lower())


def in_korean_mode(word: str) -> str:
    """As `keystrokes` gives Hangul: zjvl gives those of 커피."""
    return word.translate(_TO_HANGUL)


def in_english_mode(word: str) -> str:
    """ㅔㅛ쇄ㅜ gives python."""
    return keystrokes(word).translate(_TO_LATIN)
