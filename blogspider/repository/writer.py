"""Appending answers and notes to the repository."""

import fcntl
import gzip
import os
import secrets
from collections.abc import Callable
from functools import cache
from http.client import responses
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

import msgspec
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from blogspider import __version__
from blogspider.errors import BlogspiderError
from blogspider.model.clock import now_iso, parse_iso
from blogspider.model.records import Fetched, Supplied
from blogspider.repository import BLOG_FIELD, FILE_TIME, FORMAT, FORMAT_FIELD, ITEM_TYPE, Note

FILE_BYTES = 1_000_000_000
COMPRESSION = 3  # warcio's own gzip is fixed at 9, which costs more than parsing the page.
_URL_MARKS = "%/:?#[]@!$&'()*+,;="  # A spider's address may hold anything else, such as a line break.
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
        self._append(response_record(home, answer), answer.fetched_at)

    def add_note(self, home: str, note: Note, date: str | None = None) -> None:
        fields = _fields(home, date or now_iso(), note.version) | {note.kind.value: note.value}
        self._append(
            _record(lambda warc: warc.create_warc_record(home, "metadata", warc_headers_dict=fields)),
            now_iso(),
        )

    def add_item(self, item: Supplied, date: str) -> None:
        self._append(item_record(item, date), date)

    def _append(self, plain: bytes, date: str) -> None:
        record = packed(plain)
        try:
            while not self._try_append(record):
                self._start_file(date)
        except OSError as error:
            self._path = None
            raise BlogspiderError(
                f"Cannot write to the repository {self._folder}: {error.strerror}."
            ) from None

    def _try_append(self, record: bytes) -> bool:
        """False if the file is full, or if an erasure is replacing it."""
        if self._path is None or self._size > FILE_BYTES:
            return False
        with self._path.open("ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            if not os.fstat(file.fileno()).st_nlink:
                return False
            self._size += file.write(record)
        return True

    def _start_file(self, date: str) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = f"{parse_iso(date):{FILE_TIME}}-{secrets.token_hex(4)}.warc.gz"
        about = {"software": f"blogspider/{__version__}", "format": "WARC File Format 1.1"}
        self._path = self._folder / name
        self._size = self._path.write_bytes(
            packed(_record(lambda warc: warc.create_warcinfo_record(name, about)))
        )


writer_for = cache(RepositoryWriter)  # One for each process, and so one file.


def response_record(home: str, answer: Fetched) -> bytes:
    headers = [(name, value) for name, value in answer.headers.items() if name not in DROPPED_HEADERS]
    headers.append(("content-length", str(len(answer.body))))
    status = f"{answer.status} {responses.get(answer.status, '')}"
    return _record(
        lambda warc: warc.create_warc_record(
            answer.url,
            "response",
            payload=BytesIO(answer.body),
            length=len(answer.body),
            http_headers=_Latin1Headers(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict=_fields(home, answer.fetched_at),
        )
    )


def item_record(item: Supplied, date: str) -> bytes:
    url, body = quote(item.post.url if item.post else item.blog_url, _URL_MARKS), msgspec.json.encode(item)
    fields = _fields(quote(item.blog_url, _URL_MARKS), date)
    return _record(
        lambda warc: warc.create_warc_record(url, "resource", BytesIO(body), len(body), ITEM_TYPE, fields)
    )


def packed(record: bytes) -> bytes:
    return gzip.compress(record, COMPRESSION, mtime=0)


def _record(create: Callable[[WARCWriter], object]) -> bytes:
    buffer = BytesIO()
    warc = WARCWriter(buffer, gzip=False, warc_version="1.1")
    warc.write_record(create(warc))
    return buffer.getvalue()


class _Latin1Headers(StatusAndHeaders):  # type: ignore[misc]
    """Writes header values back as the bytes that came. warcio would percent-encode them."""

    def compute_headers_buffer(self, header_filter: object = None) -> None:
        self.headers_buff = self.to_str().encode("latin-1", "replace") + b"\r\n"


def _fields(home: str, date: str, version: int = FORMAT) -> dict[str, str]:
    return {"WARC-Date": date.replace("+00:00", "Z"), BLOG_FIELD: home, FORMAT_FIELD: str(version)}
