"""Appending answers, moves and verdicts to the repository."""

import gzip
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http.client import responses
from io import BytesIO
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from blogspider import __version__
from blogspider.errors import BlogspiderError
from blogspider.model.records import Fetched
from blogspider.repository import BLOG_FIELD, FORMAT, FORMAT_FIELD, MOVED_FIELD, VERDICT_FIELD

FILE_BYTES = 1_000_000_000
COMPRESSION = 3  # warcio's own gzip is fixed at 9, which costs more than parsing the page.
# The body is stored decoded, so the first three would lie. The rest can hold credentials.
DROPPED_HEADERS = frozenset(
    {"content-encoding", "transfer-encoding", "content-length"}
    | {"set-cookie", "authorization", "authentication-info", "proxy-authenticate", "proxy-authorization"}
)


class RepositoryWriter:
    """Has a file of its own and never reopens an old one, so a crash can cut short only a last record."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path: Path | None = None
        self._size = 0

    def add(self, home: str, answer: Fetched) -> None:
        headers = [(name, value) for name, value in answer.headers.items() if name not in DROPPED_HEADERS]
        headers.append(("content-length", str(len(answer.body))))
        status = f"{answer.status} {responses.get(answer.status, '')}"
        with self._appending() as warc:
            record = warc.create_warc_record(
                answer.url,
                "response",
                payload=BytesIO(answer.body),
                length=len(answer.body),
                http_headers=_Latin1Headers(status, headers, protocol="HTTP/1.1"),
                warc_headers_dict=_fields(home, answer.fetched_at),
            )
            warc.write_record(record)

    def add_move(self, home: str, new_home: str, date: str) -> None:
        """Note that the pages stored for `home` so far are superseded by those of `new_home`."""
        self._add_note(home, date, {MOVED_FIELD: new_home})

    def add_verdict(self, home: str, verdict: str, date: str) -> None:
        self._add_note(home, date, {VERDICT_FIELD: verdict})

    def _add_note(self, home: str, date: str, note: dict[str, str]) -> None:
        with self._appending() as warc:
            fields = _fields(home, date) | note
            warc.write_record(warc.create_warc_record(home, "metadata", warc_headers_dict=fields))

    @contextmanager
    def _appending(self) -> Iterator[WARCWriter]:
        buffer = BytesIO()
        yield WARCWriter(buffer, gzip=False, warc_version="1.1")
        try:
            if self._path is None or self._size > FILE_BYTES:
                self._start_file()
            self._append(buffer.getvalue())
        except OSError as error:
            self._path = None
            raise BlogspiderError(
                f"Cannot write to the repository {self._folder}: {error.strerror}."
            ) from None

    def _start_file(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._path = self._folder / f"{datetime.now(UTC):%Y%m%d%H%M%S}-{secrets.token_hex(4)}.warc.gz"
        self._size = 0
        about = {"software": f"blogspider/{__version__}", "format": "WARC File Format 1.1"}
        with self._appending() as warc:
            warc.write_record(warc.create_warcinfo_record(self._path.name, about))

    def _append(self, record: bytes) -> None:
        assert self._path
        with self._path.open("ab") as file:
            self._size += file.write(gzip.compress(record, COMPRESSION, mtime=0))


class _Latin1Headers(StatusAndHeaders):  # type: ignore[misc]
    """Writes header values back as the bytes that came. warcio would percent-encode them."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = self.to_str().encode("latin-1", "replace") + b"\r\n"


def _fields(home: str, date: str) -> dict[str, str]:
    return {"WARC-Date": date.replace("+00:00", "Z"), BLOG_FIELD: home, FORMAT_FIELD: str(FORMAT)}
