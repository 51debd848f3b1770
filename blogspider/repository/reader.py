"""Reading WARC files, ours and other tools'. A damaged record costs only itself."""

import mmap
import zlib
from collections.abc import Iterator
from io import DEFAULT_BUFFER_SIZE, SEEK_CUR, BufferedReader, RawIOBase
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from blogspider.errors import BadInput, OtherIndexVersion
from blogspider.model.clock import iso, parse_iso
from blogspider.model.records import Fetched, Supplied
from blogspider.repository import BLOG_FIELD, FORMAT, FORMAT_FIELD, ITEM_TYPE, Note, NoteKind

MAX_BODY_BYTES = 64 * 1024 * 1024
GZIP_MAGIC = b"\x1f\x8b\x08"
RECORD_MAGIC = b"WARC/"
_SINGLE_FIELDS = ("warc-type", "warc-date", "warc-target-uri", "warc-record-id")
_LOADER = ArcWarcRecordLoader(verify_http=False)
# warcio lets all of these through when a record is cut off or garbled.
_DAMAGE = (
    ArchiveLoadFailed,
    StatusAndHeadersParserException,
    zlib.error,
    msgspec.DecodeError,
    AttributeError,
    EOFError,
    TypeError,
    ValueError,
)


class Record(NamedTuple):
    offset: int
    date: str
    home: str | None  # Only our own records name their blog.
    answer: Fetched | None = None
    note: Note | None = None
    item: Supplied | None = None
    end: int = 0


def archives(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.name.endswith((".warc", ".warc.gz")))


def records(path: Path) -> Iterator[Record | None]:
    """The answers, items and notes in a file, with None in place of each stretch that is damaged."""
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        magic = RECORD_MAGIC if content[: len(RECORD_MAGIC)] == RECORD_MAGIC else GZIP_MAGIC
        if not magic.startswith(content[: len(magic)]):
            raise BadInput(f"{path} is not a WARC file.")
        start = 0
        while 0 <= start < len(content):
            try:
                record = _record_at(file, start)
                if magic == RECORD_MAGIC and not _ends_rightly(content, start, file.tell()):
                    raise ValueError("The record does not end where it says.")
            except _DAMAGE:
                yield None
                start = content.find(magic, start + 1)
            else:
                start = file.tell()
                if record:
                    yield record._replace(end=start)


def record_at(path: Path, offset: int) -> Record:
    with path.open("rb") as file:
        record = _record_at(file, offset)
    assert record
    return record


def _record_at(file: BufferedReader, offset: int) -> Record | None:
    """Leaves the file where the next record starts.

    warcio's iterator ignores gzip's checksum: it reads on past a torn record's end, and can loop for ever.
    """
    file.seek(offset)
    is_packed = file.peek(1)[:1] == GZIP_MAGIC[:1]
    stream = BufferedReader(_GzipMember(file)) if is_packed else file
    raw = _LOADER.parse_record_stream(stream, known_format="warc")
    try:
        record = _read(raw, offset)
        while stream.peek(1)[:1] in (b"\r", b"\n"):
            stream.read(1)
        if is_packed and stream.read(len(RECORD_MAGIC)) == RECORD_MAGIC:
            raise BadInput(f"{file.name} is gzipped as a whole. Unpack it with gunzip first.")
    finally:
        if is_packed:
            _skip(stream)  # Until the checksum has passed, a reason to refuse the file may be mere damage.
    return record


def _ends_rightly(content: mmap.mmap, start: int, end: int) -> bool:
    """Of a plain record, which has no checksum: before the next one, or with none swallowed."""
    return RECORD_MAGIC.startswith(content[end : end + len(RECORD_MAGIC)]) or (
        content[end - 4 : end] == b"\r\n\r\n" and content.find(RECORD_MAGIC, start + 1, end) < 0
    )


class _GzipMember(RawIOBase):
    """One member of a gzip file, whose checksum is tested at its end. `gzip` would read on into the next."""

    def __init__(self, file: BufferedReader) -> None:
        self._file = file
        self._zlib = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._zlib.eof:
            if not (packed := self._zlib.unconsumed_tail or self._file.read(DEFAULT_BUFFER_SIZE)):
                raise EOFError("The gzip member is cut off.")
            data = self._zlib.decompress(packed, len(buffer))
            self._file.seek(-len(self._zlib.unused_data), SEEK_CUR)
        buffer[: len(data)] = data
        return len(data)


def _skip(stream: BinaryIO) -> None:
    while stream.read(1 << 20):
        pass


def _read(raw: ArcWarcRecord, offset: int) -> Record | None:
    fields = raw.rec_headers
    names = [name.lower() for name, _ in fields.headers]
    if any(names.count(name) > 1 for name in _SINGLE_FIELDS):
        raise ValueError("The header runs into the next record's.")
    if (version := int(fields.get_header(FORMAT_FIELD, FORMAT))) > FORMAT:
        raise OtherIndexVersion("This archive was written by a newer blogspider. Upgrade to read it.")
    date = iso(parse_iso(fields.get_header("WARC-Date")))
    is_answer = raw.rec_type == "response" and raw.http_headers
    is_item = raw.rec_type == "resource" and raw.content_type == ITEM_TYPE
    body = raw.content_stream().read(MAX_BODY_BYTES + 1) if is_answer or is_item else b""
    _skip(raw.raw_stream)
    if raw.raw_stream.limit:
        raise ValueError("The record is shorter than it says.")
    home = fields.get_header(BLOG_FIELD)
    if is_item:
        item = msgspec.json.decode(body, type=Supplied)
        return Record(offset, date, item.blog_url, item=item)
    for kind in NoteKind if raw.rec_type == "metadata" else ():
        if value := fields.get_header(kind):
            return Record(offset, date, home, note=Note(kind, value, version))
    if not is_answer or len(body) > MAX_BODY_BYTES:
        return None
    headers = {name.lower(): _as_latin1(value) for name, value in raw.http_headers.headers}
    status = int(raw.http_headers.get_statuscode())
    return Record(
        offset, date, home, Fetched(fields.get_header("WARC-Target-URI"), status, headers, body, date)
    )


def _as_latin1(value: str) -> str:
    """warcio decodes headers as UTF-8 where it can, while the crawler holds their bytes."""
    return value.encode().decode("latin-1")
