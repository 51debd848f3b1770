"""Visitors' requests to add or take out a blog. They wait in a file until the owner decides."""

import secrets
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_network
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from blogspider.errors import BlogspiderError
from blogspider.model import clock

Kind = Literal["add", "remove", "remove_post"]
# Each kind is counted apart, so that a flood of suggestions cannot keep a removal out.
MAX_WAITING = 200
VISITOR_AN_HOUR, ALL_AN_HOUR = 5, 60


class VisitorRequest(msgspec.Struct, frozen=True):
    id: str
    kind: Kind
    url: str
    note: str
    sent_at: str


class TooMany(Exception):
    pass


class Inbox:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._hour = ""
        self._sent = Counter[tuple[Kind, str]]()  # In that hour, by visitor; "" for all. Never stored.

    def waiting(self) -> list[VisitorRequest]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=list[VisitorRequest])
        except FileNotFoundError:
            return []
        except (OSError, msgspec.DecodeError):
            raise BlogspiderError(
                f"The requests in the data folder's {self._path.name} are unreadable."
            ) from None

    def add(self, kind: Kind, url: str, note: str, visitor: str) -> None:
        """`visitor` is an IP address. Raises TooMany."""
        with self._changing() as waiting:
            now, senders = clock.now_iso(), [(kind, _network_of(visitor)), (kind, "")]
            if (hour := now.partition(":")[0]) != self._hour:
                self._hour, self._sent = hour, Counter()
            if self._sent[senders[0]] >= VISITOR_AN_HOUR or self._sent[senders[1]] >= ALL_AN_HOUR:
                raise TooMany("Too many requests were sent this hour. Try again later")
            if sum(each.kind == kind for each in waiting) >= MAX_WAITING:
                raise TooMany("Too many requests are waiting for the owner. Try again later")
            self._sent.update(senders)
            if not any((each.kind, each.url, each.note) == (kind, url, note) for each in waiting):
                waiting.append(VisitorRequest(secrets.token_hex(8), kind, url, note, now))

    def discard(self, ids: list[str]) -> None:
        with self._changing() as waiting:
            waiting[:] = [each for each in waiting if each.id not in ids]

    @contextmanager
    def _changing(self) -> Iterator[list[VisitorRequest]]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock")):
                yield (waiting := self.waiting())
                (unfinished := self._path.with_suffix(".new")).write_bytes(msgspec.json.encode(waiting))
                unfinished.replace(self._path)
        except OSError as error:
            raise BlogspiderError(f"The request could not be saved: {error.strerror}.") from None


def _network_of(address: str) -> str:
    """One IPv6 household has a whole /64."""
    try:
        return str(ip_network(f"{address}/64" if "." not in address else address, strict=False))
    except ValueError:
        return "unknown"
