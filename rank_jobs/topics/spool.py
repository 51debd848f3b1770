"""A list on disk, so that memory holds one blog at a time."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Generic, TypeVar

T = TypeVar("T")
IN_MEMORY_BYTES = 64 << 20


class Spool(Generic[T]):
    """Append everything first. It can then be read any number of times."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._length = 0

    def append(self, item: T) -> None:
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
        self._length += 1

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._length))


@contextmanager
def spool() -> Iterator[Spool[Any]]:
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        yield Spool(file)
