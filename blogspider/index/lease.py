"""A lock held in the engine, so that it covers every machine. A crash of its holder frees it."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec
import psutil

from blogspider.errors import BlogspiderError, EngineError
from blogspider.index.bulk import doc_id
from blogspider.index.store import Store

TERM_SECONDS = 60
CLOCK_SKEW_SECONDS = 3600  # A lease that ends later than this was written by a wrong clock.


class LeaseTaken(BlogspiderError):
    pass


class LeaseLost(LeaseTaken):
    pass


@contextmanager
def lease(store: Store, name: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hold `name`. If another process has it, wait after telling `on_wait` who; without that, raise.

    Once it is lost, each write through `store`, or a staged or pickled copy of it, raises LeaseLost.
    """
    claim = _Claim(name, f"{_process_space()}:{secrets.token_hex(8)}")
    told = False
    while holder := store.patiently(lambda: claim.take(store)):
        who = f"process {holder.pid} on {holder.machine}"
        if on_wait is None:
            raise LeaseTaken(f"Another {name} is running ({who}). Try again when it has ended.")
        if not told:
            on_wait(who)
            told = True
        time.sleep(0.3)
    done = threading.Event()
    renewer = threading.Thread(target=claim.renew_until, args=(store, done), daemon=True)
    renewer.start()
    store.fences.append(claim.confirm)
    try:
        yield
        with suppress(EngineError):
            claim.confirm(store)
    finally:
        store.fences.remove(claim.confirm)
        done.set()
        renewer.join()
        with suppress(BlogspiderError):  # It lapses by itself.
            claim.release(store)


def held(store: Store) -> list[str]:
    """The names of the leases that live processes hold."""
    store.refresh("leases")
    return [hit["_id"] for hit in store.scan("leases") if _Holder(**hit["_source"]).is_alive()]


class _Holder(msgspec.Struct, frozen=True):
    machine: str
    pid: int
    token: str
    expires: int

    def is_alive(self) -> bool:
        if not 0 <= self.expires - time.time() <= CLOCK_SKEW_SECONDS:
            return False
        if self.token.partition(":")[0] != _process_space():
            return True
        try:  # Where its process can be seen, there is no need to sit out the term of a killed one.
            return bool(psutil.Process(self.pid).status() != psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return False


def _process_space() -> str:
    """Equal for processes that can see each other. Containers may share a host name, and cannot."""
    try:
        kernel = Path("/proc/sys/kernel/random/boot_id").read_text()
        namespace = str(Path("/proc/self/ns/pid").readlink())
    except OSError:  # Not Linux.
        kernel, namespace = str(psutil.boot_time()), ""
    return doc_id(socket.gethostname(), kernel, namespace, str(os.geteuid()))


class _Claim(NamedTuple):
    name: str
    token: str

    def take(self, store: Store) -> _Holder | None:
        """Take the lease, or return who has it."""
        mine = _Holder(socket.gethostname(), os.getpid(), self.token, expires=0)
        while True:
            holder, unchanged = self._read(store)
            if holder and holder.token != self.token and holder.is_alive():
                return holder
            if self._begin_term(store, mine, unchanged):
                return None

    def confirm(self, store: Store) -> None:
        """Make sure that the lease is still ours, and will be for as long as a write takes."""
        while True:
            holder, unchanged = self._read(store)
            if holder is None or holder.token != self.token:
                raise LeaseLost(f"This {self.name} stalled, and another took over meanwhile. Run it again.")
            is_fresh = TERM_SECONDS * 5 / 6 < holder.expires - time.time() <= TERM_SECONDS
            if is_fresh or self._begin_term(store, holder, unchanged):
                return

    def renew_until(self, store: Store, done: threading.Event) -> None:
        while not done.wait(TERM_SECONDS / 6):
            with suppress(BlogspiderError):
                self.confirm(store)

    def release(self, store: Store) -> None:
        holder, unchanged = self._read(store)
        if holder and holder.token == self.token:
            store.request("DELETE", self._path(store), None, **unchanged)

    def _begin_term(self, store: Store, holder: _Holder, unchanged: dict[str, str]) -> bool:
        """False if someone else wrote first."""
        document = msgspec.structs.asdict(holder) | {"expires": int(time.time()) + TERM_SECONDS}
        try:
            store.request("PUT", self._path(store), document, require_alias="true", **unchanged)
        except EngineError as error:
            if error.status != 409:
                raise
            return False
        return True

    def _read(self, store: Store) -> tuple[_Holder | None, dict[str, str]]:
        """The holder, and the parameters that make a write fail if it has changed since."""
        try:
            doc = store.request("GET", self._path(store))
        except EngineError as error:
            if error.status != 404:
                raise
            return None, {"op_type": "create"}
        unchanged = {"if_seq_no": str(doc["_seq_no"]), "if_primary_term": str(doc["_primary_term"])}
        return _Holder(**doc["_source"]), unchanged

    def _path(self, store: Store) -> str:
        return f"/{store.name('leases')}/_doc/{quote(self.name, safe='')}"
