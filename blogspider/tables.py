"""Users' text files and tables, as editors and spreadsheets really save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import chardet

from blogspider.errors import BadInput
from blogspider.model.unicode import normalized

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949", "cp1252"]
SAMPLE_BYTES = 1 << 20
SAMPLE_LINES = 200
LINE_LIMIT = 1_000_000
_NOT_DATA = ("#", "```")  # Comments, and the fences of text pasted from a chat.
_END = "\ufffe"  # No text holds it. If it does not come out as a row of its own, a quote was left open.


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    """The file as text, whatever its encoding and line ends. Failures to read it become BadInput."""
    try:
        with Path(path).expanduser().open("rb", buffering=SAMPLE_BYTES) as file:
            sample = file.peek()  # type: ignore[attr-defined]
            yield io.TextIOWrapper(file, encoding_of(sample))
    except FileNotFoundError:
        raise BadInput(f"There is no file {path}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(
            f"{path} is not a text file, or mixes text encodings. Save it as CSV or plain text, in UTF-8."
        ) from None


def encoding_of(sample: bytes) -> str:
    return chardet.detect(sample, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"] or "utf-8"


def read_rows(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and trimmed cells, without empty rows, comments or empty cells at the end.

    Tabs, semicolons or commas separate the cells. A title or header is a row like any other.
    """
    with open_text(path) as text:
        yield from split_rows(iter(partial(text.readline, LINE_LIMIT), ""), path)


def split_rows(lines: Iterable[str], path: str | Path) -> Iterator[tuple[int, list[str]]]:
    cleaned = _clean(lines, path)
    sample = list(islice(cleaned, SAMPLE_LINES))
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?\n?', sample[0])):  # Excel's way to name the separator.
        separator, sample[0] = hint[1], "\n"
    else:
        separator = _separator(sample, path)
    reader = csv.reader(chain(sample, cleaned, [_END]), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                if cells[-1][-1] == _END:
                    if row == [_END]:
                        return
                    raise BadInput(f"{path}, line {number}: a quotation mark is never closed.")
                if not cells[0].startswith(_NOT_DATA):
                    yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise BadInput(f"{path}, line {number}: a cell is too long. Is a quotation mark open?") from None


def _clean(lines: Iterable[str], path: str | Path) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) >= LINE_LIMIT:
            raise BadInput(f"{path}, line {number}: a line may hold {LINE_LIMIT:,} characters at most.")
        if not line.isascii():
            line = normalized("NFC", re.sub("[\ufeff\ufffe\u200b]", "", line.replace("\xa0", " ")))
        yield line.replace("\0", "")


def _separator(sample: list[str], path: str | Path) -> str:
    """The one that splits the most lines into the same number of cells."""
    lines = [
        re.sub(r'"[^"]*"', "", line) for line in sample if line.strip() and not line.startswith(_NOT_DATA)
    ]

    def agreeing(separator: str) -> int:
        return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)

    best = max("\t;,", key=agreeing)
    # In a plain list, the odd comma or semicolon is part of an address.
    is_table = Path(path).suffix.lower() == ".csv" or 2 * sum(best in line for line in lines) > len(lines)
    return best if is_table else "\t"
