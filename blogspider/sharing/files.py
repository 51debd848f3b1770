"""A file of JSON Lines or CSV, compressed or not, as numbered rows."""

import csv
import io
import json
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from xopen import xopen

from blogspider.errors import BadInput
from blogspider.model.records import Json
from blogspider.tables import SAMPLE_BYTES, encoding_of

MAX_ROW_LENGTH = 10_000_000
# Text unpacks to under ten times its size. A file that is made to fill the disk goes far beyond.
MAX_EXPANSION, ALWAYS_ALLOWED_BYTES = 200, 50_000_000
LINES_BEFORE_HEADER = 20
NEEDED_COLUMNS = frozenset({"url", "blog_url"})
_UNDECODED = re.compile("[\udc80-\udcff]")
_JSON_LINE = re.compile(r'^[\s\ufeff]*\{\s*"', re.MULTILINE)


class Row(NamedTuple):
    line: int
    fields: Json | str  # Or why it cannot be read.


def read_file(path: Path, name: str) -> Iterator[Row]:
    """`name` is what messages call the file. Raises BadInput for a fault that is not one row's."""
    try:
        with path.open("rb") as raw, xopen(raw, "rb", threads=0) as unpacked:
            most = max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * path.stat().st_size) if path.is_file() else None
            file = io.BufferedReader(_Unpacking(unpacked, name, most), SAMPLE_BYTES)
            yield from _rows(file, file.peek(), name)
    except FileNotFoundError:
        raise BadInput(f"There is no file {name}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"{name} is not a text file. Save it as CSV or JSON Lines, in UTF-8.") from None


def _rows(file: BinaryIO, sample: bytes, name: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_ROW_LENGTH)
    encoding = json.detect_encoding(sample)
    opening = sample[:100_000].decode(encoding, "replace").lstrip()
    if not opening:
        raise BadInput(f"{name} is empty.")
    if re.match(r"\[\s*\{|\{\s*\n", opening):
        raise BadInput(f"{name} does not have one post a line. For a JSON array, `jq -c '.[]'` makes it so.")
    if sample.startswith(b"PK\x03\x04"):
        raise BadInput(f"{name} is a zip archive or a workbook. Unzip it, or save it as CSV.")
    if any(map(_JSON_LINE.match, opening.split("\n")[:LINES_BEFORE_HEADER])) and not _has_header(opening):
        return _json_rows(_lines(io.TextIOWrapper(file, encoding, "surrogateescape")))
    return _csv_rows(_lines(io.TextIOWrapper(file, encoding_of(sample), "surrogateescape")), name)


def _lines(text: TextIO) -> Iterator[tuple[int, str]]:
    """Of a line that is too long, only the opening."""
    number = 0
    while line := text.readline(MAX_ROW_LENGTH):
        rest, number = line, number + 1
        while len(rest) == MAX_ROW_LENGTH and not rest.endswith("\n"):
            rest = text.readline(MAX_ROW_LENGTH)
        if line != "\n":
            yield number, line.lstrip("\ufeff")


def _json_rows(lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    for number, line in lines:
        if line.strip():
            try:
                fields = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                fields = None
            yield Row(number, _flaw(line) or (fields if isinstance(fields, dict) else "not a JSON object"))


def _csv_rows(lines: Iterator[tuple[int, str]], name: str) -> Iterator[Row]:
    header = next(filter(None, (_header(line) for _, line in islice(lines, LINES_BEFORE_HEADER))), None)
    if header is None:
        raise BadInput(
            f"{name} is not a pack, JSON Lines, or CSV with a header that names the columns url and blog_url."
        )
    separator, columns = header
    taken: list[tuple[int, str]] = []  # The lines of the row at hand.
    again: deque[tuple[int, str]] = deque()
    reread = 0

    def next_line() -> str:
        number, line = again.popleft() if again else next(lines, (0, ""))
        taken.append((number, line))
        return line

    while True:
        taken.clear()
        try:
            cells = next(
                csv.reader(iter(next_line, ""), delimiter=separator, skipinitialspace=True, strict=True), None
            )
        except csv.Error:  # The lines that an open quotation mark swallowed are rows of their own.
            again.extendleft(reversed(taken[1:]))
            if (reread := reread + sum(len(line) for _, line in taken[1:])) > 5 * MAX_ROW_LENGTH:
                raise BadInput(f"{name}, line {taken[0][0]}: too many quotation marks are open.") from None
            yield Row(taken[0][0], "a quotation mark is not closed, or not doubled within a quoted cell")
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(columns) :]):
            yield Row(taken[0][0], f"more cells than the header's {len(columns)}; is a cell not quoted?")
        elif any(map(str.strip, cells)) and list(map(_column, cells)) != columns:
            flaw = _flaw("".join(line for _, line in taken))
            yield Row(taken[0][0], flaw or dict(zip(columns, cells, strict=False)))


def _has_header(opening: str) -> bool:
    return any(map(_header, opening.splitlines()[:LINES_BEFORE_HEADER]))


def _header(line: str) -> tuple[str, list[str]] | None:
    """The separator and the names of the columns."""
    for separator in ",\t;|":
        columns = list(map(_column, line.split(separator)))
        if NEEDED_COLUMNS.issubset(columns):
            return separator, list(map(_column, next(csv.reader([line.strip("\r\n")], delimiter=separator))))
    return None


def _column(cell: str) -> str:
    return "_".join(cell[:100].lower().replace('"', " ").replace("-", " ").split())


def _flaw(text: str) -> str | None:
    if len(text) >= MAX_ROW_LENGTH:
        return f"a row may hold {MAX_ROW_LENGTH:,} characters at most"
    return "not valid UTF-8" if not text.isascii() and _UNDECODED.search(text) else None


class _Unpacking(io.RawIOBase):
    """Reads at most `most` bytes, and turns damage into BadInput."""

    def __init__(self, file: BinaryIO, name: str, most: int | None) -> None:
        self._file, self._name, self._most, self._read = file, name, most, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._file.read(len(buffer))
        except Exception as error:  # Each format's library has errors of its own.
            raise BadInput(f"{self._name} is damaged or cut short: {error}") from None
        self._read += len(data)
        if self._most and self._read > self._most:
            raise BadInput(
                f"{self._name} unpacks to over {MAX_EXPANSION} times its size. Unpack it yourself."
            )
        buffer[: len(data)] = data
        return len(data)
