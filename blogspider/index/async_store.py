"""The indices as seen from an event loop. Calls run in threads, and writes go out in bulk and in order."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Concatenate, ParamSpec, TypeVar

from blogspider.index.bulk import Action, Rejection
from blogspider.index.store import Store

T = TypeVar("T")
P = ParamSpec("P")
LINGER_SECONDS = 1.0  # At most this much fetching is repeated after a kill.
LONGEST_GATHERING = 0.5  # Under load, a batch waits this long for more writers even if some wait for it.
PENDING_BYTES = 4_000_000


class AsyncStore:
    def __init__(
        self,
        store: Store,
        on_rejection: Callable[[Rejection], None],
        on_failure: Callable[[Exception], None],
    ) -> None:
        self.store = store
        self._on_rejection = on_rejection
        self._on_failure = on_failure
        self._pending: list[Action] = []
        self._afterwards: list[Action] = []
        self._pending_bytes = 0
        self._next_batch: asyncio.Future[list[Rejection]] = asyncio.get_running_loop().create_future()
        self._is_awaited = asyncio.Event()
        self._failure: Exception | None = None
        self._sender = asyncio.create_task(self._keep_sending())

    async def ask(self, call: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`call(store, ...)`, waiting for the engine if it is away."""
        return await asyncio.to_thread(self.store.patiently, lambda: call(self.store, *args, **kwargs))

    def add(self, *actions: Action) -> None:
        self._pending.extend(actions)
        self._pending_bytes += sum(len(action.body) for action in actions)

    def add_afterwards(self, action: Action) -> None:
        """Send it only after all earlier ones have been written."""
        self._afterwards.append(action)

    async def keep_pace(self) -> None:
        """Waits only when a full batch is pending, which slows the crawl to the engine's pace."""
        if self._pending_bytes > PENDING_BYTES or self._failure:
            await self.write([])

    async def write(self, actions: Sequence[Action]) -> list[Rejection]:
        """Returns when these and all earlier actions are written, with those of these that were rejected."""
        if self._failure:
            raise self._failure
        self.add(*actions)
        self._is_awaited.set()
        rejections = await asyncio.shield(self._next_batch)
        if self._failure:
            raise self._failure
        return [each for each in rejections if each.action in actions]

    async def flush(self) -> None:
        for _ in range(2 if self._afterwards else 1):
            await self.write([])

    async def make_searchable(self, *indices: str) -> None:
        await self.flush()
        await self.ask(Store.refresh, *indices)

    def close(self) -> None:
        self._sender.cancel()

    async def _keep_sending(self) -> None:
        """Ends at the first lost write, since no later one may claim that the work is done."""
        gathering = 0.0
        while not self._failure:
            await asyncio.sleep(gathering if self._pending_bytes < PENDING_BYTES else 0)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_awaited.wait(), LINGER_SECONDS)
            self._is_awaited.clear()
            batch, self._pending, self._afterwards, self._pending_bytes = (
                self._pending,
                self._afterwards,
                [],
                0,
            )
            written, self._next_batch = self._next_batch, asyncio.get_running_loop().create_future()
            began, rejections = time.monotonic(), []
            try:
                rejections = await asyncio.to_thread(self.store.try_write, batch) if batch else []
            except Exception as error:
                self._failure = error
                self._next_batch.set_result([])
                self._on_failure(error)
            for rejection in rejections:
                self._on_rejection(rejection)
            written.set_result(rejections)
            # A request has a fixed cost, so the busier the engine is, the larger the batches should be.
            gathering = min(time.monotonic() - began, LONGEST_GATHERING) if len(batch) > 100 else 0
