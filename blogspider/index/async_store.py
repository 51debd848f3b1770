"""The indices as seen from an event loop. Calls run in threads, and writes go out in bulk and in order."""

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from blogspider.errors import BlogspiderError
from blogspider.index.bulk import Action, Rejection
from blogspider.index.store import Store

T = TypeVar("T")
P = ParamSpec("P")
LINGER_SECONDS = 1.0  # At most this much fetching is repeated after a kill.
PENDING_BYTES = 4_000_000


class AsyncStore:
    def __init__(self, store: Store, on_rejection: Callable[[Rejection], None]) -> None:
        self.store = store
        self._on_rejection = on_rejection
        self._pending: list[Action] = []
        self._pending_bytes = 0
        self._sending = asyncio.Lock()
        self._failure: BlogspiderError | None = None

    async def ask(self, call: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`call(store, ...)`, waiting for the engine if it is away."""
        return await asyncio.to_thread(self.store.patiently, lambda: call(self.store, *args, **kwargs))

    def add_nowait(self, *actions: Action) -> None:
        self._pending.extend(actions)
        self._pending_bytes += sum(len(action.body) for action in actions)

    async def add(self, *actions: Action) -> None:
        """Waits only when a full batch is pending, which slows the crawl to the engine's pace."""
        self.add_nowait(*actions)
        if self._pending_bytes > PENDING_BYTES or self._failure:
            await self.flush()

    async def commit(self, *actions: Action) -> None:
        """Write `actions` now, and only after all earlier ones: they vouch for those."""
        await self.flush()
        self.add_nowait(*actions)
        await self.flush()

    async def flush(self) -> None:
        # A caller that is cancelled must not let the next batch overtake this one.
        await asyncio.shield(self._send())
        if self._failure:
            raise self._failure

    async def make_searchable(self, *indices: str) -> None:
        await self.flush()
        await self.ask(Store.refresh, *indices)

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
                for rejection in await asyncio.to_thread(self.store.try_write, batch):
                    self._on_rejection(rejection)
            except BlogspiderError as error:
                self.fail(error)
