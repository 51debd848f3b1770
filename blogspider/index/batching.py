"""A store for many threads at once, whose searches share round trips while the engine is busy."""

import threading
from collections.abc import Sequence
from itertools import islice
from queue import Empty, SimpleQueue
from typing import NamedTuple

from blogspider.errors import EngineUnavailable
from blogspider.index.store import Store
from blogspider.model.records import Json

BUSY = 4  # Callers whose searches are with the engine. With fewer, a search goes at once.
BATCH = 12  # Callers. With larger batches the engine and the threads take turns, and a core stands idle.
GATHERING_SECONDS = 0.04


class _Caller(NamedTuple):
    searches: Sequence[tuple[str, Json]]
    outcome: SimpleQueue[list[Json] | Exception | None]  # None: send them alone.


class BatchingStore(Store):
    """A round trip costs the two sides more CPU than most searches do."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.client, store.indexing, store.staged)
        self._lock = threading.Lock()
        self._gathering: list[_Caller] = []
        self._sent = 0

    def search(self, index: str, body: Json) -> Json:
        return self.search_many([(index, body)])[0]

    def _replies_to(self, searches: Sequence[tuple[str, Json]]) -> list[Json]:
        caller = _Caller(searches, SimpleQueue())
        with self._lock:
            batch = self._gathering
            batch.append(caller)
            is_due = self._sent < BUSY or len(batch) >= BATCH
        if is_due:
            self._dispatch(batch)
        try:
            outcome = caller.outcome.get(timeout=GATHERING_SECONDS if caller is batch[0] else None)
        except Empty:
            self._dispatch(batch)
            outcome = caller.outcome.get()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome or super()._replies_to(searches)

    def _dispatch(self, batch: list[_Caller]) -> None:
        """Unless another of its callers has."""
        with self._lock:
            if batch is not self._gathering:
                return
            self._gathering = []
            self._sent += len(batch)
        try:
            replies = iter(super()._replies_to([search for caller in batch for search in caller.searches]))
            for caller in batch:
                caller.outcome.put(list(islice(replies, len(caller.searches))))
        except Exception as error:
            # One search that cannot be parsed fails the whole request.
            is_everyones = len(batch) == 1 or isinstance(error, EngineUnavailable)
            for caller in batch:
                caller.outcome.put(error if is_everyones else None)
        with self._lock:
            self._sent -= len(batch)
