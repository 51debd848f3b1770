"""A few bytes that stand for a text, so that copies are found without reading texts again.

This is Broder's bottom-k sketch: hash every run of 24 bytes (about five English words or eight Korean
syllables) and keep the runs with the smallest hashes. Every text picks by the same rule, so two texts
share about as much of their sketches as of their runs.
"""

import base64
import re
import string

import numpy as np

SAMPLES = 16
RUN_BYTES = 24  # Three machine words.
LONGEST = 20_000  # Characters. The opening of a longer text stands for it.

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_LAYOUT = (string.whitespace + string.punctuation).encode()  # Themes space and punctuate differently.
_BROKEN_OFF = re.compile(r"(?:…|\.\.\.)[^\w\n]{0,3}$", re.MULTILINE)
_BROKEN_OFF_BIT = 1 << 31
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def sketch(text: str) -> str:
    """Base64 of little-endian 32-bit words: a head, which `unpack` explains, then up to SAMPLES hashes."""
    letters = text[:LONGEST].encode(errors="ignore").translate(_LOWER, _LAYOUT)
    runs = max(len(letters) - RUN_BYTES + 1, 0)
    hashes = np.zeros(runs, np.uint64)
    for offset in range(0, RUN_BYTES if runs else 0, 8):
        hashes ^= np.ndarray(runs, "<u8", letters, offset, strides=(1,))
        hashes *= _ODD
        hashes ^= hashes >> _HALF
    hashes *= _ODD
    hashes.sort()
    smallest = hashes[np.flatnonzero(hashes[:-1] != hashes[1:])[:SAMPLES]]
    # The smallest hashes all start with zeros, so it is their middle bits that tell them apart.
    head = len(letters) | (_BROKEN_OFF_BIT if _BROKEN_OFF.search(text, 0, LONGEST) else 0)
    words = np.append(np.uint64(head), smallest >> np.uint64(16))
    return base64.b64encode(words.astype("<u4").tobytes()).decode()


def unpack(sketch: str) -> tuple[int, bool, bytes]:
    """The text's bytes without spaces and punctuation, whether a line ends in an ellipsis, and the hashes."""
    words = base64.b64decode(sketch + "==")  # Doc values come back without their padding.
    head = int.from_bytes(words[:4], "little")
    return head & ~_BROKEN_OFF_BIT, bool(head & _BROKEN_OFF_BIT), words[4:]
