"""Reading WARC files, ours and other tools'. A damaged record costs only itself."""

import mmap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParserException

from blogspider.errors import BadInput, OtherIndexVersion
from blogspider.model.clock import iso, parse_iso
from blogspider.model.records import Fetched
from blogspider.repository import BLOG_FIELD, FORMAT, FORMAT_FIELD, Note, NoteKind

MAX_BODY_BYTES = 64 * 1024 * 1024
GZIP_MAGIC = b"\x1f\x8b\x08"
RECORD_MAGIC = b"WARC/1."
# warcio lets all of these through when a record is cut off or garbled.
_DAMAGE = (
    ArchiveLoadFailed,
    StatusAndHeadersParserException,
    zlib.error,
    AttributeError,
    TypeError,
    ValueError,
)


class Record(NamedTuple):
    offset: int
    date: str
    home: str | None  # Only our own records name their blog.
    answer: Fetched | None = None
    note: Note | None = None
    end: int = 0


def archives(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.name.endswith((".warc", ".warc.gz")))


def records(path: Path) -> Iterator[Record | None]:
    """The answers and notes in a file, with None in place of each stretch that is damaged."""
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        magic = RECORD_MAGIC if content[:5] == b"WARC/" else GZIP_MAGIC
        if not magic.startswith(content[: len(magic)]):
            raise BadInput(f"{path} is not a WARC file.")
        start = 0
        while start >= 0:
            file.seek(start)
            iterator = ArchiveIterator(file)
            try:
                for raw in iterator:
                    record = _read(raw, start)
                    start = iterator.get_record_offset() + iterator.get_record_length()
                    if record:
                        yield record._replace(offset=iterator.get_record_offset(), end=start)
                if len(content) - start <= len(b"\r\n\r\n"):
                    return
            except _DAMAGE as error:
                if "non-chunked gzip" in str(error):
                    raise BadInput(f"{path} is gzipped as a whole. Unpack it with gunzip first.") from None
            yield None
            start = content.find(magic, start + 1)


def answer_at(file: BinaryIO, offset: int) -> Fetched:
    file.seek(offset)
    record = _read(next(ArchiveIterator(file)), offset)
    assert record and record.answer
    return record.answer


def _read(raw: ArcWarcRecord, offset: int) -> Record | None:
    fields = raw.rec_headers
    if (version := int(fields.get_header(FORMAT_FIELD, FORMAT))) > FORMAT:
        raise OtherIndexVersion("This archive was written by a newer blogspider. Upgrade to read it.")
    date = iso(parse_iso(fields.get_header("WARC-Date")))
    is_answer = raw.rec_type == "response" and raw.http_headers
    body = raw.content_stream().read(MAX_BODY_BYTES + 1) if is_answer else b""
    while raw.raw_stream.read(1 << 20):
        pass
    if raw.raw_stream.limit:
        raise ValueError("The record is shorter than it says.")
    home = fields.get_header(BLOG_FIELD)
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
