"""The passage of a post that is shown under its title."""

import re
from collections.abc import Iterable, Iterator

from blogspider.text.analysis import is_korean, word_tokens

LENGTH = 200
LEAD = 60  # How far before the first match the passage may start.
CANDIDATES = 200  # Look-alike words to try before settling for the opening.

_SENTENCE_END = re.compile(r"[.!?。]\s+|\n\s*")


class Previewer:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = frozenset(terms)
        self._korean = sorted((t for t in self._terms if len(t) > 1 and is_korean(t)), key=len, reverse=True)
        # A stem is how its words begin, but for the last letter: "photographi" stands for "photography".
        openings = {term[:-1] if len(term) > 3 and term.isascii() else term for term in self._terms}
        self._alike = re.compile("|".join(map(re.escape, sorted(openings))) or "(?!)", re.IGNORECASE)

    def preview(self, text: str) -> tuple[str, list[tuple[int, int]]]:
        """A passage around the first match, or the opening, and where the matches are in it."""
        match = next(self._spans(text), (0, 0))[0]
        start = _passage_start(text, match)
        window = text[start : start + 2 * LENGTH]
        passage = " ".join(window.split())
        if len(passage) > LENGTH or start + len(window) < len(text):
            passage = passage[:LENGTH]
            passage = (passage.rpartition(" ")[0] if " " in passage[LENGTH // 2 :] else passage) + "…"
        if start and not _SENTENCE_END.search(text, max(0, start - 2), start):
            passage = "…" + passage
        return passage, list(self._spans(passage))

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Only the words that look alike are analysed."""
        end = 0
        for _ in range(CANDIDATES):
            if not (found := self._alike.search(text, end)):
                return
            place = found.start()
            start = place + 1 - len(text[max(end, place - LEAD) : place + 1].rsplit(maxsplit=1)[-1])
            end = place + len(text[place : place + LEAD].split(maxsplit=1)[0])
            yield from ((start + first, start + last) for first, last in self._in_word(text[start:end]))

    def _in_word(self, word: str) -> Iterator[tuple[int, int]]:
        end = 0
        for token in word_tokens(word):
            if (start := word.find(token.surface, end)) < 0:  # It was normalised.
                continue
            end = start + len(token.surface)
            if token.term in self._terms:
                yield start, end
            elif piece := next((term for term in self._korean if term in token.term), None):
                start += token.term.index(piece)
                yield start, start + len(piece)


def _passage_start(text: str, match: int) -> int:
    if match <= LEAD:
        return 0
    sentences = [found.end() for found in _SENTENCE_END.finditer(text, match - LEAD, match)]
    return sentences[-1] if sentences else text.find(" ", match - LEAD, match) + 1 or match - LEAD
