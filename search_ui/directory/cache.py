"""The server's directory: built when it is first asked for, and again in the background when it is stale."""

import time
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Lock, Thread

from blogspider.errors import NothingIndexed
from blogspider.index.store import Store
from search_ui.directory.edits import Edits
from search_ui.directory.listing import LISTABLE, keys_of
from search_ui.directory.records import Directory
from search_ui.search import Searcher

PATIENCE_SECONDS = 2  # How long a request waits for a build.
REST = 20  # After a build, the next waits this many times as long as it took.

Stamp = tuple[int, float]


class _Build:
    def __init__(self, store: Store, edits: Edits, stamp: Stamp) -> None:
        self.edits, self.stamp = edits, stamp
        self.rests_until = float("inf")
        self.outcome: Future[Directory] = Future()
        Thread(target=self._run, args=[store], daemon=True).start()  # An executor's would delay Ctrl-C.

    def _run(self, store: Store) -> None:
        from search_ui.directory.building import build  # A server that only searches needs no SciPy.

        started = time.monotonic()
        try:
            directory = build(store, Searcher(store), self.edits)
        except Exception as error:
            self.outcome.set_exception(error)
        else:
            self.rests_until = time.monotonic() + REST * (time.monotonic() - started)
            self.outcome.set_result(directory)


class DirectoryCache:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._lock = Lock()
        self._running: _Build | None = None
        self._latest: _Build | None = None
        self._listable: tuple[Stamp | None, frozenset[str]] = None, frozenset()

    def get(self, store: Store) -> Directory | None:
        """None while the first is being built. A blog that has been hidden since a build is never in it."""
        edits, stamp = Edits.read(self._home), _stamp(store)
        self._advance(store, edits, stamp)
        if (running := self._running) and not self._fitting(edits):
            wait([running.outcome], PATIENCE_SECONDS)
            self._advance(store, edits, stamp)
        if not (directory := self._fitting(edits)):
            return None
        if (listable := self._listable)[0] != stamp:
            listable = self._listable = stamp, frozenset(keys_of(store, LISTABLE))
        return directory.keeping(listable[1])

    def _fitting(self, edits: Edits) -> Directory | None:
        latest = self._latest
        return latest.outcome.result() if latest and latest.edits == edits else None

    def _advance(self, store: Store, edits: Edits, stamp: Stamp) -> None:
        """Take over a finished build, or raise its error once. Start one if it is due."""
        with self._lock:
            if (running := self._running) and running.outcome.done():
                self._running = None
                running.outcome.result()
                self._latest = running
            latest = self._latest
            is_stale = latest and latest.stamp != stamp and time.monotonic() >= latest.rests_until
            if not self._running and (is_stale or not self._fitting(edits)):
                self._running = _Build(store, edits, stamp)


def _stamp(store: Store) -> Stamp:
    """It changes with every write to `topics`."""
    body = {"size": 0, "track_total_hits": True, "aggs": {"writes": {"sum": {"field": "_seq_no"}}}}
    reply = store.search("topics", body)
    if not (blogs := reply["hits"]["total"]["value"]):
        raise NothingIndexed
    return blogs, reply["aggregations"]["writes"]["value"]
