"""A user's edge list: source, target and, if wanted, a count."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from blogspider.errors import BadInput
from blogspider.model.urls import site_of
from blogspider.tables import read_rows
from rank_jobs.link_farms.hostmap import HostMap, HostMapBuilder

Row = tuple[int, list[str]]
OPENING_ROWS = 20
LARGEST_COUNT = 1e15
_COLUMNS = (r"source|src|from|출발", r"target|dst|dest(ination)?|to|도착", r"count|weight|links|횟수")
_PLAIN_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def read_hostmap(path: Path) -> HostMap:
    builder = HostMapBuilder()
    hosts = _Hosts(builder)
    add_source, add_target, add_count = builder.sources.append, builder.targets.append, builder.counts.append
    for line, cells in _edge_rows(path):
        try:
            if len(cells) < 2:
                raise ValueError(f'"{cells[0][:80]}" is not a source, a target and a count')
            count = cells[2] if len(cells) > 2 else ""
            add_source(hosts[cells[0]])
            add_target(hosts[cells[1]])
            add_count(int(count) if count.isdecimal() and len(count) < 10 else _count(count))
        except ValueError as error:
            raise BadInput(f"{path}, line {line}: {error}.") from None
    if not builder.sources:
        raise BadInput(f"{path} holds no links. Each line takes a source host, a target host and a count.")
    return builder.build()


class _Hosts(dict[str, int]):
    """Each spelling's host number. A plain host name stays as it is, and an address becomes its site."""

    def __init__(self, builder: HostMapBuilder) -> None:
        self._numbers = builder.numbers

    def __missing__(self, cell: str) -> int:
        host = cell if _PLAIN_HOST.fullmatch(cell) else _host(cell)
        self[cell] = number = self._numbers[host]
        return number


def _host(cell: str) -> str:
    if not cell:
        raise ValueError("a host is missing")
    is_address = "/" in cell or not cell.isascii()
    return (is_address and site_of(cell)) or cell.lower()


def _count(cell: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
        raise ValueError(f'the count "{cell}" can be read in two ways. Write it without a point')
    grouped = re.fullmatch(r"[1-9]\d{0,2}([,.'’\s]\d{3})+([.,]0{1,2})?", cell)
    digits = re.sub(r"[.,]0{1,2}$|\D", "", cell) if grouped else cell.replace(",", ".")
    if not re.fullmatch(r"\+?(\d*\.)?\d+([eE][+-]?\d+)?|", digits) or float(digits or 1) > LARGEST_COUNT:
        raise ValueError(f'"{cell[:80]}" is not a number of links')
    return float(digits or 1)


def _edge_rows(path: Path) -> Iterator[Row]:
    """The rows below any title and header, with the columns in our order."""
    rows = read_rows(path)
    opening = list(islice(rows, OPENING_ROWS))
    if all(len(cells) == 1 for _, cells in opening):
        opening = [(line, cells[0].split()) for line, cells in opening]
        rows = ((line, " ".join(cells).split()) for line, cells in rows)
    for position, (_, cells) in enumerate(opening):
        if columns := _named_columns(cells):
            rows = chain(opening[position + 1 :], rows)
            if columns == [0, 1, 2]:
                return rows
            return ((line, [row[c] if c < len(row) else "" for c in columns]) for line, row in rows)
    start = next((n for n, (_, cells) in enumerate(opening) if _is_edge(cells)), 0)
    # Only a title or header is passed over. Whatever may be a damaged edge is reported.
    return chain((row for n, row in enumerate(opening) if n >= start or not _is_caption(row[1])), rows)


def _named_columns(cells: list[str]) -> list[int] | None:
    def column(names: str) -> int | None:
        named = (
            n for n, cell in enumerate(cells) if re.fullmatch(rf"(?i)(\w+[ _])?({names})([ _]\w+)?", cell)
        )
        return next(named, None)

    source, target, count = map(column, _COLUMNS)
    if source is None or target is None or source == target or any(map(str.isdecimal, cells)):
        return None
    if count is None and (source, target, len(cells)) in ((0, 1, 2), (0, 1, 3)):
        count = 2
    return [source, target] + ([] if count is None else [count])


def _is_edge(cells: list[str]) -> bool:
    named = len(cells) > 1 and all(cell and " " not in cell for cell in cells[:2])
    return named and (all("." in cell for cell in cells[:2]) or (len(cells) > 2 and cells[2][:1].isdecimal()))


def _is_caption(cells: list[str]) -> bool:
    return not any("." in cell and " " not in cell for cell in cells[:2])
