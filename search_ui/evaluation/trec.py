"""TREC's files: topics, qrels and runs. A document's number is a blog's address."""

import html
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from blogspider.errors import BadInput
from blogspider.tables import open_text, read_rows, split_rows
from search_ui.evaluation.judgments import Judgment

_TOPIC_TAG = re.compile(r"<(?:top|topic)\b", re.IGNORECASE)
# The older files close no tag, and put a caption before each value.
_NUMBER = re.compile(r"""<num>\s*(?:number:\s*)?([^\s<]+)|^[^<>]*\bnumber=["']([^\s"']+)""", re.IGNORECASE)
_QUERY = re.compile(r"<(?:title|query)>\s*(?:topic:)?([^<]*)", re.IGNORECASE)
_NUMBER_AND_QUERY = re.compile(r"([^\s:]+)[\s:]([^\t]*)")
_OPENS_WITH_A_PHRASE = re.compile(r'[^\s"]+\t"[^"\t]+"(?!")')  # A query between tabs needs no quoting.
_GRADE = re.compile(r"(-?[0-9]{1,3})(?:[.,]0+)?")


def read_topics(path: str | Path) -> dict[str, str]:
    """Each topic's query by its number: from TREC's markup, or from rows of the two."""
    with open_text(path) as file:
        text = file.read()
    topics: dict[str, str] = {}
    for line, number, query in _marked_up(text) if _TOPIC_TAG.search(text) else _rows(text, path):
        query = " ".join(query.split())
        if len(number.split()) != 1 or not query:
            raise BadInput(f"{path}, line {line}: a topic needs a number and a title.")
        if topics.setdefault(number, query) != query:
            raise BadInput(f"{path}, line {line}: topic {number} already has another title.")
    if not topics:
        raise BadInput(f"{path} has no topics. Give TREC's <top> elements, or rows of a number and a query.")
    return topics


def read_qrels(path: str | Path) -> list[Judgment]:
    """Each judgment's `query` is its topic's number. A negative grade, as for spam, counts as 0."""
    judgments: list[Judgment] = []
    for line, row in read_rows(path):
        cells = " ".join(row).split()
        grade = _GRADE.fullmatch(cells[-1])
        if grade and len(cells) == 4:
            judgments.append(Judgment(line, cells[0], cells[2], max(0, int(grade[1]))))
        elif judgments or grade:  # What comes before is a title or a header.
            raise BadInput(f"{path}, line {line}: expected a topic, 0, a blog's address and a whole grade.")
    if not judgments:
        raise BadInput(f"{path} has no qrels. Each row needs a topic, 0, a blog's address and a grade.")
    return judgments


def run_lines(topic: str, addresses: Sequence[str], tag: str) -> Iterable[str]:
    """The score only counts down. trec_eval sorts by it, and a ranker's own has ties and is not its order."""
    for rank, address in enumerate(addresses, 1):
        yield f"{topic} Q0 {address} {rank} {len(addresses) - rank + 1} {tag}\n"


def numbered_as_in(qrels: Sequence[Judgment], topics: dict[str, str]) -> dict[str, str]:
    """Some topic files have 051 where their qrels have 51, and a run must agree with the qrels."""
    judged = {each.query for each in qrels}
    spellings = {number.lstrip("0"): number for number in judged - topics.keys()}
    return {
        number if number in judged else spellings.get(number.lstrip("0"), number): query
        for number, query in topics.items()
    }


def _marked_up(text: str) -> Iterator[tuple[int, str, str]]:
    opening, *topics = _TOPIC_TAG.split(text)
    line = 1 + opening.count("\n")
    for topic in topics:
        number, query = _NUMBER.search(topic), _QUERY.search(topic)
        yield line, (number[1] or number[2]) if number else "", html.unescape(query[1]) if query else ""
        line += topic.count("\n")


def _rows(text: str, path: str | Path) -> Iterator[tuple[int, str, str]]:
    """A row is a table's first two cells, or a line such as "7 sourdough" or "7:sourdough"."""
    lines, has_begun = text.split("\n"), False
    for line, row in split_rows(io.StringIO(text), path):
        number, query, *_ = *filter(None, row), ""
        written = lines[line - 1].strip()
        if not query or " " in number or _OPENS_WITH_A_PHRASE.match(written):
            found = _NUMBER_AND_QUERY.match(written)
            number, query = found.groups() if found else (number, "")
        is_numbered = any(map(str.isdecimal, number))
        if has_begun := has_begun or is_numbered:  # What comes before is a title or a header.
            yield line, number if is_numbered else "", query
