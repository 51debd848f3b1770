"""Crawled text on its way to a terminal."""

import re
import sys

# Control characters start escape sequences, and the bidirectional ones reorder a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """`text` as one line that a terminal shows and does not obey."""
    return _UNSAFE.sub(" ", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def say(message: object) -> None:
    """On standard error, over any line of progress."""
    clearing = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(clearing + printable_lines(str(message)), file=sys.stderr, flush=True)
