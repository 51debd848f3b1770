"""Unicode normalisation of text that anyone may have written."""

import re
import unicodedata
from typing import Literal

PIECE_LENGTH = 200
# A piece runs on over the marks, and the Hangul vowels and finals, that belong to its last letter.
_PIECE = re.compile(rf".{{1,{PIECE_LENGTH}}}[\W\u1160-\u11ff]{{0,30}}", re.DOTALL)


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In pieces, since `unicodedata` sorts a run of combining marks in quadratic time."""
    if len(text) <= PIECE_LENGTH:
        return unicodedata.normalize(form, text)
    if unicodedata.is_normalized(form, text):
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _PIECE.findall(text))
