"""A lock held in the engine, so that it covers every machine. A crash of its holder frees it."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote

import psutil

from blogspider.errors import BlogspiderError, EngineError
from blogspider.index.store import Store
from blogspider.model.records import Json

TERM_SECONDS = 60


class LeaseTaken(BlogspiderError):
    pass


@contextmanager
def lease(store: Store, name: str, on_wait: Callable[[str], None] | None = None) -> Iterator[None]:
    """Hold `name`. If another process has it, wait after telling `on_wait` who; without that, raise."""
    mine = _Lease(store, name)
    told = False
    while holder := store.patiently(mine.take):
        who = f"process {holder['pid']} on {holder['machine']}"
        if on_wait is None:
            raise LeaseTaken(f"Another {name} is running ({who}). Try again when it has ended.")
        if not told:
            on_wait(who)
            told = True
        time.sleep(0.3)
    done = threading.Event()
    renewer = threading.Thread(target=mine.renew_until, args=(done,), daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        with suppress(BlogspiderError):  # It lapses by itself.
            mine.release()
    if mine.lost:
        raise LeaseTaken(f"This {name} stalled, and another took over meanwhile. Run it again.")


def held(store: Store) -> list[str]:
    """The names of the leases that live processes hold."""
    store.refresh("leases")
    return [hit["_id"] for hit in store.scan("leases") if _alive(hit["_source"])]


def _alive(holder: Json) -> bool:
    if holder["expires"] < time.time():
        return False
    if holder["machine"] != socket.gethostname():
        return True
    try:  # On this machine, there is no need to sit out the term of a killed process.
        return bool(psutil.Process(holder["pid"]).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


class _Lease:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._path = f"/{store.name('leases')}/_doc/{quote(name, safe='')}"
        self._identity = {"machine": socket.gethostname(), "pid": os.getpid(), "token": secrets.token_hex(8)}
        self.lost = False

    def take(self) -> Json | None:
        """Take or renew the lease. Return its holder if that is someone else."""
        while True:
            holder, unchanged = self._read()
            if holder and holder["token"] != self._identity["token"] and _alive(holder):
                return holder
            claim = self._identity | {"expires": int(time.time()) + TERM_SECONDS}
            try:
                self._store.request("PUT", self._path, claim, require_alias="true", **unchanged)
                return None
            except EngineError as error:
                if error.status != 409:
                    raise

    def renew_until(self, done: threading.Event) -> None:
        while not done.wait(TERM_SECONDS / 6):
            with suppress(BlogspiderError):
                self._note_rival(self._read()[0])
                self.take()

    def release(self) -> None:
        holder, unchanged = self._read()
        if not self._note_rival(holder):
            self._store.request("DELETE", self._path, None, **unchanged)

    def _note_rival(self, holder: Json | None) -> bool:
        """Whether someone has taken the lease since we did, as when this machine slept through its term."""
        taken = holder is None or holder["token"] != self._identity["token"]
        self.lost |= taken
        return taken

    def _read(self) -> tuple[Json | None, dict[str, str]]:
        """The holder, and the parameters that make a write fail if it has changed since."""
        try:
            doc = self._store.request("GET", self._path)
        except EngineError as error:
            if error.status != 404:
                raise
            return None, {"op_type": "create"}
        return doc["_source"], {
            "if_seq_no": str(doc["_seq_no"]),
            "if_primary_term": str(doc["_primary_term"]),
        }
