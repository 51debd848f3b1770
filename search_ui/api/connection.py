"""The server's hold on the engine, which may be down or empty at first, or go away later."""

import time
from collections.abc import Callable
from contextlib import suppress

from blogspider.errors import BlogspiderError
from blogspider.index import schema
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from search_ui.api.problems import Remedy
from search_ui.collection import is_all_hidden
from search_ui.search import Searcher

RECHECK_SECONDS = 30


class EngineConnection:
    def __init__(self, open_store: Callable[[], Store]) -> None:
        self._open_store = open_store
        self._store: Store | None = None
        self._checked = 0.0

    def store(self) -> Store:
        """Threads may open it twice, which is cheaper than making them queue for a silent engine."""
        store, now = self._store, time.monotonic()
        if store is None:
            store = self._store = self._open_store()
        elif now - self._checked < RECHECK_SECONDS:
            return store
        else:
            schema.require(store)  # Another version of blogspider may have rebuilt the indices.
        self._checked = now
        return store

    def searcher(self) -> Searcher:
        return Searcher(self.store())

    def why_empty(self) -> tuple[str, Remedy]:
        with suppress(BlogspiderError):
            if progress := read_progress(self.store()):
                return f"The first blogs are being read: {progress}.", "wait"
            if is_all_hidden(self.store()):
                return "Every blog here is hidden: blocked, spam or a mirror.", "status"
            if self.store().count("posts") and not self.store().count("topics"):
                return "The posts are not ranked yet.", "rank"
        return "Nothing is indexed yet.", "discover"

    def forget(self) -> None:
        """Connect afresh next time: the engine may come back on another port."""
        self._store = None
