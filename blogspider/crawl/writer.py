"""Bulk writes from the event loop. They are sent from a thread, in order."""

import asyncio
from collections.abc import Callable

from blogspider.errors import BlogspiderError
from blogspider.index.bulk import BATCH_BYTES, Action, Rejection
from blogspider.index.store import Store

LINGER_SECONDS = 1.0  # At most this much fetching is repeated after a kill.


class Writer:
    def __init__(self, store: Store, on_rejection: Callable[[Rejection], None]) -> None:
        self._store = store
        self._on_rejection = on_rejection
        self._pending: list[Action] = []
        self._pending_bytes = 0
        self._sending = asyncio.Lock()
        self._failure: BlogspiderError | None = None

    async def add(self, *actions: Action) -> None:
        """Waits only when a full batch is pending, which slows the crawl to the engine's pace."""
        self._pending.extend(actions)
        self._pending_bytes += sum(len(action.body) for action in actions)
        if self._pending_bytes > BATCH_BYTES or self._failure:
            await self.flush()

    async def commit(self, *actions: Action) -> None:
        """Write `actions` now, and only after all earlier ones: they vouch for those."""
        await self.flush()
        await self.add(*actions)
        await self.flush()

    async def flush(self) -> None:
        # A caller that is cancelled must not let the next batch overtake this one.
        await asyncio.shield(self._send())
        if self._failure:
            raise self._failure

    async def keep_flushing(self) -> None:
        while True:
            await asyncio.sleep(LINGER_SECONDS)
            await self.flush()

    def fail(self, failure: BlogspiderError) -> None:
        """After one write is lost, no later one may claim that the work is done."""
        self._failure = self._failure or failure

    async def _send(self) -> None:
        async with self._sending:
            batch, self._pending, self._pending_bytes = self._pending, [], 0
            if self._failure or not batch:
                return
            try:
                for rejection in await asyncio.to_thread(self._store.try_write, batch):
                    self._on_rejection(rejection)
            except BlogspiderError as error:
                self.fail(error)
