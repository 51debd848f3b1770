"""What a picture's alt text says, where an author wrote it about the picture."""

import re

from lxml import etree

from blogspider.extract.text import tidy

LONGEST_ALT = 2000
LARGEST_ICON = 64  # Pixels.

_ORNAMENT = re.compile(
    r"(?<![a-z])(?:icons?|emoji|emoticons?|smil(?:ey|ies)|g?r?avatars?|logos?|badges?|buttons?|btn|(?:la)?tex)"
    r"(?![a-z])"
)
_PHOTOGRAPH = re.compile(r"\.(?:jpe?g|webp|avif)\b")
_FILE_OR_FORMULA = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp|heic|tiff?)\b|://|\\[a-z]|[_^]\{|^\S*[\d_-]\S*$", re.IGNORECASE
)
_CONTROL = re.compile(
    r"^(?:share|follow|subscribe|tweet|pin it|add to|click|buy me|powered by|back to|go to)\b"
    r"|(?:\b(?:icon|logo|button|avatar|badge)|아이콘|로고|버튼)$",
    re.IGNORECASE,
)
# What cameras, editors and themes write when the author has written nothing.
_PLACEHOLDER = re.compile(
    r"alt|text|enter|description|here|image|img|dscn?f?|pxl|photo|picture|pic|figure|fig|screen|shot|screenshot"
    r"|thumbnail|cover|featured|header|banner|untitled|pasted|copy|scaled|at|am|pm|x|null|undefined"
    r"|이미지|사진|그림|스크린샷|화면|캡처|썸네일|대표|오전|오후",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_PIXELS = re.compile(r"([0-9]{1,4})(?:px)?")


def words_of_picture(image: etree._Element) -> str:
    """Empty for a file name, a placeholder, a formula's source, or the label of an icon or a button."""
    alt = tidy((image.get("alt") or "")[:LONGEST_ALT])
    if not alt or _FILE_OR_FORMULA.search(alt[:200]) or _CONTROL.search(alt):
        return ""
    source = (image.get("src") or "").partition("?")[0][-100:].lower()
    if _is_tiny(image) or _ORNAMENT.search(f"{source} {(image.get('class') or '').lower()}"):
        return ""
    words = [word for word in _WORD.findall(alt) if not _PLACEHOLDER.fullmatch(word)]
    # One word may name a photograph's subject. On any other picture, it is mostly a label such as "RSS".
    return alt if len(words) >= (1 if _PHOTOGRAPH.search(source) else 2) else ""


def _is_tiny(image: etree._Element) -> bool:
    sizes = (_PIXELS.fullmatch(image.get(side) or "") for side in ("width", "height"))
    return any(size and int(size[1]) <= LARGEST_ICON for size in sizes)
