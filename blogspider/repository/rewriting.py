"""Taking records out of the repository, safely against a crash and beside a running crawl."""

import fcntl
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from blogspider.model.records import Fetched, Supplied
from blogspider.repository.reader import Record, records
from blogspider.repository.writer import item_record, packed, response_record

Edit = Callable[[Record], bool | Fetched | Supplied]  # Keep it, drop it, or put this in its place.
CHUNK_BYTES = 1 << 20


@contextmanager
def offsets_lock(folder: Path, *, wait: bool) -> Iterator[bool]:
    """Held by whoever relies on the records' places, or changes them. Yields whether it was had."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


def rewrite(path: Path, edit: Edit) -> int:
    """Returns how many records changed. Damaged stretches go too, since nobody can tell what they hold."""
    partial = path.with_name(path.name + ".partial")
    partial.unlink(missing_ok=True)
    with path.open("rb") as old:
        fcntl.flock(old, fcntl.LOCK_EX)  # A crawl that was appending to it starts another file.
        if not (cuts := list(_cuts(path, edit))):
            return 0
        try:
            with partial.open("wb") as new:
                for start, end, replacement in cuts:
                    _copy(old, new, start)
                    new.write(replacement)
                    old.seek(end)
                shutil.copyfileobj(old, new)
                new.flush()
                os.fsync(new.fileno())
            shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return len(cuts)


def _cuts(path: Path, edit: Edit) -> Iterator[tuple[int, int, bytes]]:
    """Where each starts and ends, and what comes in its place."""
    is_packed = path.suffix == ".gz"
    sound_until, is_damaged = 0, False
    for record in records(path):
        if record is None:
            is_damaged = True
            continue
        if is_damaged:
            yield sound_until, record.offset, b""
        sound_until, is_damaged = record.end, False
        if (new := edit(record)) is False:
            yield record.offset, sound_until, b""
        elif new is not True:
            plain = (
                response_record(record.home or new.url, new)
                if isinstance(new, Fetched)
                else item_record(new, record.date)
            )
            yield record.offset, sound_until, packed(plain) if is_packed else plain
    if is_damaged:
        yield sound_until, path.stat().st_size, b""


def _copy(old: BinaryIO, new: BinaryIO, until: int) -> None:
    while chunk := old.read(min(CHUNK_BYTES, until - old.tell())):
        new.write(chunk)
