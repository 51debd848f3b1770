"""Of the lines in a post, those that a reader reads: on its page and in its feed alike."""

from collections.abc import Iterable

from blogspider.extract import roles
from blogspider.extract.page import Outline
from blogspider.extract.text import folded

NEXT_TO_NO_TEXT = 400
SHORTEST_COPY = 40
COPY_SHARE = 0.4  # A passage that is repeated and makes up this much of the text is a copy, and no refrain.
SHORTEST_DESCRIPTION = 80  # In a post with text of its own, a shorter alt only names what the text explains.


def lines_read(outline: Outline, numbers: Iterable[int], title: str) -> list[int]:
    """Without hidden lines, a second copy for another screen, and the alt texts that add nothing."""
    lines, zones = outline.lines, outline.zones
    shown = [number for number in numbers if not zones[number] & roles.HIDDEN]
    text = _without_copy(outline, [number for number in shown if not zones[number] & roles.PICTURE])
    pictures = [number for number in shown if zones[number] & roles.PICTURE]
    if not pictures:
        return text
    if sum(len(lines[number]) for number in text) >= NEXT_TO_NO_TEXT:
        pictures = [number for number in pictures if len(lines[number]) >= SHORTEST_DESCRIPTION]
    said = {folded(title), *(folded(lines[number]) for number in text)} if pictures else set()
    distinct = {folded(lines[number]): number for number in reversed(pictures)}
    return sorted([*text, *(number for words, number in distinct.items() if words not in said)])


def _without_copy(outline: Outline, numbers: list[int]) -> list[int]:
    """Only a style sheet may tell which copy is for phones, so the first one stays."""
    lines = [outline.lines[number] for number in numbers]
    if len(set(lines)) == len(lines):
        return numbers
    least = max(SHORTEST_COPY, COPY_SHARE * sum(map(len, lines)))
    first_at: dict[str, int] = {}
    start = 0
    while start < len(lines):
        original, end = first_at.setdefault(lines[start], start), start
        while original < start and end < len(lines) and lines[original] == lines[end]:
            original, end = original + 1, end + 1
        is_prose = any(not outline.zones[number] & roles.CODE for number in numbers[start:end])
        if is_prose and sum(map(len, lines[start:end])) >= least:
            return numbers[:start] + numbers[end:]
        start = max(end, start + 1)
    return numbers
