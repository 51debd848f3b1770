"""Strings from the web, made safe to store and easy to compare."""

import html
import re

from blogspider.model.unicode import normalized

_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Soft hyphens, zero-width spaces and direction marks. Joiners do show in emoji, Arabic and Indic scripts.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|(?<![\u0600-\u0dff\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]"
)
_TAG_PAIR = re.compile(r"<(a|b|i|em|strong|span|code|p|sup|sub|div)(?:\s[^<>]*)?>([^<]+)</\1>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_NOT_WORD = re.compile(r"[\W_]+")


def storable(text: str) -> str:
    """Without control characters and lone surrogates."""
    return _UNSTORABLE.sub("", text)


def tidy(text: str) -> str:
    """On one line, composed, and without what cannot be stored or seen."""
    text = text.strip()
    if not text.isprintable() or "  " in text or "\u034f" in text:
        text = " ".join(text.split())
        if not text.isprintable() or "\u034f" in text:
            text = " ".join(_INVISIBLE.sub("", storable(text)).split())
    return text if text.isascii() else normalized("NFC", text)


def plain(value: object, limit: int) -> str:
    """A metadata value as text. Generators often escape it twice, or leave a pair of tags in it.

    A lone tag is the author's word, as in "Centering a <div>".
    """
    if not isinstance(value, str):
        return ""
    text = value[: limit * 10]
    if "</" in text:
        text = _TAG_PAIR.sub(_without_tags, _TAG_PAIR.sub(_without_tags, text))
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    return tidy(text)[:limit].rstrip()


def _without_tags(pair: re.Match[str]) -> str:
    if pair[2][0].isspace() and pair[2][-1].isspace():  # As in "What <b> and </b> do".
        return pair[0]
    return f" {pair[2]} " if pair[1] in ("p", "div") else pair[2]


def folded(text: str) -> str:
    """Only the letters and digits, so that two typesettings of one title compare equal."""
    return _NOT_WORD.sub("", text.casefold())
