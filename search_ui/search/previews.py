"""The passage of a post that is shown under its title."""

import re
from collections.abc import Iterable, Iterator

from blogspider.core.analysis import is_korean, word_tokens

LENGTH = 200
LEAD = 60  # How far before the first match the passage may start.
CANDIDATES = 200  # Look-alike words to try before settling for the opening.

_WORD = re.compile(r"\S+")
_SENTENCE_END = re.compile(r"[.!?。]\s+|\n\s*")


class Previewer:
    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = frozenset(terms)
        self._korean = sorted((t for t in self._terms if len(t) > 1 and is_korean(t)), key=len, reverse=True)
        # A stem is how its words begin, but for the last letter: "photographi" stands for "photography".
        self._openings = {term[:-1] if len(term) > 3 and term.isascii() else term for term in self._terms}

    def preview(self, text: str) -> tuple[str, list[tuple[int, int]]]:
        """A passage around the first match, or the opening, and where the matches are in it."""
        match = self._first_match(text)
        start = _passage_start(text, match)
        window = text[start : start + 2 * LENGTH]
        passage = " ".join(window.split())
        if len(passage) > LENGTH or start + len(window) < len(text):
            passage = passage[:LENGTH]
            passage = (passage.rpartition(" ")[0] if " " in passage[LENGTH // 2 :] else passage) + "…"
        if start and not _SENTENCE_END.search(text, max(0, start - 2), start):
            passage = "…" + passage
        return passage, list(self._spans(passage))

    def _first_match(self, text: str) -> int:
        lowered = text.replace("İ", "I").lower()  # The one letter whose lower case is longer.
        first = len(text)
        for opening in self._openings:
            place = -1
            for _ in range(CANDIDATES):
                if (place := lowered.find(opening, place + 1, first + len(opening))) < 0:
                    break
                before = text[max(0, place - LEAD) : place + 1].rsplit(maxsplit=1)[-1][:-1]
                if any(self._spans(before + text[place : place + LEAD].split(maxsplit=1)[0])):
                    first = place
                    break
        return first if first < len(text) else 0

    def _spans(self, passage: str) -> Iterator[tuple[int, int]]:
        for word in _WORD.finditer(passage):
            lowered = word[0].lower()
            if not any(opening in lowered for opening in self._openings):
                continue
            end = 0
            for token in word_tokens(word[0]):
                start = word[0].find(token.surface, end)
                if start < 0:  # It was normalised.
                    continue
                if token.term in self._terms:
                    end = start + len(token.surface)
                    yield word.start() + start, word.start() + end
                elif piece := next((term for term in self._korean if term in token.term), None):
                    start += token.term.index(piece)
                    end = start + len(piece)
                    yield word.start() + start, word.start() + end


def _passage_start(text: str, match: int) -> int:
    if match <= LEAD:
        return 0
    sentences = [found.end() for found in _SENTENCE_END.finditer(text, match - LEAD, match)]
    return sentences[-1] if sentences else text.find(" ", match - LEAD, match) + 1 or match - LEAD
