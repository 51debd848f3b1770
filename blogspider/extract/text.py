"""Strings from the web, made safe to store and easy to compare."""

import html
import re
import unicodedata

_UNSTORABLE = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|code|p|br|sup|sub|div|img)(?:\s[^<>]*)?/?>")
_NOT_WORD = re.compile(r"[\W_]+")


def storable(text: str) -> str:
    """Without control characters and lone surrogates."""
    return _UNSTORABLE.sub("", text)


def tidy(text: str) -> str:
    """On one line, composed, and without what cannot be stored."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(storable(text).split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def plain(value: object, limit: int) -> str:
    """A metadata value as text. Generators often escape it twice, or leave tags in it."""
    if not isinstance(value, str):
        return ""
    return tidy(_TAG.sub("", html.unescape(value[: limit * 10])))[:limit].rstrip()


def folded(text: str) -> str:
    """Only the letters and digits, so that two typesettings of one title compare equal."""
    return _NOT_WORD.sub("", text.casefold())
