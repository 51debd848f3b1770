"""A store for many threads at once, whose searches share round trips while the engine is busy."""

import threading
from collections.abc import Sequence
from itertools import islice
from queue import SimpleQueue
from typing import NamedTuple

from blogspider.errors import EngineUnavailable
from blogspider.index.store import Store
from blogspider.model.records import Json

OPEN_REQUESTS = 3
LONGEST_WAIT_SECONDS = 0.1  # For one of those to end, so that a few slow searches do not hold up the rest.


class _Caller(NamedTuple):
    searches: Sequence[tuple[str, Json]]
    outcome: SimpleQueue[list[Json] | Exception | None]  # None: send them alone.


class BatchingStore(Store):
    """A round trip costs the two sides more CPU than most searches do."""

    def __init__(self, store: Store) -> None:
        super().__init__(store.client, store.indexing, store.staged)
        self._lock = threading.Lock()
        self._room = threading.Semaphore(OPEN_REQUESTS)
        self._waiting: list[_Caller] = []

    def search(self, index: str, body: Json) -> Json:
        return self.search_many([(index, body)])[0]

    def _replies_to(self, searches: Sequence[tuple[str, Json]]) -> list[Json]:
        caller = _Caller(searches, SimpleQueue())
        with self._lock:
            self._waiting.append(caller)
            is_first = len(self._waiting) == 1
        if is_first:
            self._send_waiting()
        if isinstance(outcome := caller.outcome.get(), Exception):
            raise outcome
        return outcome or super()._replies_to(searches)

    def _send_waiting(self) -> None:
        has_room = self._room.acquire(timeout=LONGEST_WAIT_SECONDS)
        with self._lock:
            callers, self._waiting = self._waiting, []
        try:
            replies = iter(super()._replies_to([search for each in callers for search in each.searches]))
            for caller in callers:
                caller.outcome.put(list(islice(replies, len(caller.searches))))
        except Exception as error:
            # One search that cannot be parsed fails the whole request.
            is_everyones = len(callers) == 1 or isinstance(error, EngineUnavailable)
            for caller in callers:
                caller.outcome.put(error if is_everyones else None)
        if has_room:
            self._room.release()
