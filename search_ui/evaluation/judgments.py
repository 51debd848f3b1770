"""A user's file of judgments: query, blog address and grade."""

import re
from pathlib import Path
from typing import NamedTuple

from blogspider.errors import BadInput
from blogspider.model.unicode import normalized
from blogspider.tables import read_rows

_GRADE = re.compile(r"([012])(?:[.,]0+)?")
_ADDRESS = re.compile(r"\S[^\s.:]*[.:]\S+")
_QREL = re.compile(r"[\w-]+ (?:0|Q0) \S+ -?\d+")
_COLUMNS = "a query, a blog's address and a grade, in that order"


class Judgment(NamedTuple):
    line: int
    query: str
    address: str
    grade: int


def read_judgments(path: str | Path) -> list[Judgment]:
    """Rows before the first address are a title or a header. Any other odd row is an error."""
    judgments: list[Judgment] = []
    spellings: dict[str, str] = {}
    for line, row in read_rows(path):
        cells = [normalized("NFKC", cell) for cell in row if cell]
        if not judgments and len(cells) != 3 and _QREL.fullmatch(" ".join(" ".join(cells).split())):
            raise BadInput(f"{path} looks like TREC qrels. Name their topics too, with --topics FILE.")
        if not judgments and not any(map(_ADDRESS.fullmatch, cells[1:])):
            continue
        if len(cells) < 3 or not _ADDRESS.fullmatch(cells[1]):
            raise BadInput(f"{path}, line {line}: expected {_COLUMNS}.")
        if not (grade := _GRADE.fullmatch(cells[2])):
            raise BadInput(
                f"{path}, line {line}: the grade must be 0, 1 or 2, not {cells[2]}. A row has {_COLUMNS}."
            )
        query = " ".join(cells[0].split())
        query = spellings.setdefault(query.casefold().rstrip(".?!"), query)  # "Tea." is the query "tea".
        judgments.append(Judgment(line, query, cells[1], int(grade[1])))
    if not any(judgment.grade for judgment in judgments):
        raise BadInput(
            f"{path} grades no blog 1 or 2. Each row needs a query, a blog's address and a grade, "
            "separated by tabs, commas or semicolons."
        )
    return judgments
