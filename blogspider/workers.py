"""The pool of worker processes, in which a crash or a hang costs one call."""

import asyncio
import gc
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker, util
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, cast

import pebble

from blogspider.errors import BlogspiderError

T = TypeVar("T")
Cause = Literal["raised", "timed_out", "died"]
PAGE_SECONDS = 30
BLOG_SECONDS = 600
FILE_SECONDS = 3600
CRAWL_MODULES = ("blogspider.crawl.pages.composing", "blogspider.repository.reader")
BATCHES_A_WORKER, CALLS_A_BATCH = 2, 16  # A second batch is on its way while it works on one.
LONGEST_TEMP_FOLDER = 70  # The fork server's socket lies there, and its path may have about 100 bytes.


class WorkerFailed(Exception):
    """The call raised, ran out of time, or took its process down."""

    def __init__(self, message: str, cause: Cause = "raised") -> None:
        super().__init__(message)
        self.cause = cause


class _Call(NamedTuple):
    seconds: float
    function: Callable[..., Any]
    args: tuple[object, ...]
    result: "asyncio.Future[Any]"


class ProcessPool:
    """Its workers are forked from one server process, which has imported `preload` for all of them."""

    def __init__(
        self, count: int, preload: Sequence[str] = CRAWL_MODULES, scratch: Path | None = None
    ) -> None:
        """If this process is killed, the workers end too, and delete the folder `scratch`."""
        self.count = count
        self._leftovers = [scratch] if scratch else []
        if not multiprocessing.parent_process():  # A worker's own pool shares that folder with its parent.
            self._leftovers.append(Path(util.get_temp_dir()))
        os.environ["PYTHONSAFEPATH"] = "1"  # Keeps the current folder's modules out of the workers.
        multiprocessing.set_forkserver_preload([__name__, *preload])
        self._pool, self._closed = self._start(), False
        self._unfinished: set[Future[Any]] = set()
        self._lock = threading.RLock()
        self._waiting: deque[_Call] = deque()
        self._senders: set[asyncio.Task[None] | None] = set()

    async def call(self, seconds: float, function: Callable[..., T], *args: object) -> T:
        """Calls that have to wait for a worker go to it together, since each trip has a fixed cost."""
        call = _Call(seconds, function, args, asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if len(self._senders) < BATCHES_A_WORKER * self.count:
            self._senders.add(asyncio.create_task(self._send_waiting()))
        return cast(T, await call.result)

    async def _send_waiting(self) -> None:
        while self._waiting:
            size = min(CALLS_A_BATCH, 1 + len(self._waiting) // (BATCHES_A_WORKER * self.count + 1))
            await self._send([self._waiting.popleft() for _ in range(size)], is_last_try=False)
        self._senders.discard(asyncio.current_task())

    async def _send(self, calls: Sequence[_Call], *, is_last_try: bool) -> None:
        """If they fail, each is tried alone. A lone call is tried again only if its worker was killed."""
        work = [(call.function, call.args) for call in calls]
        try:
            results = await asyncio.wrap_future(
                self.submit(min(call.seconds for call in calls), _call_each, work)
            )
        except Exception as error:
            if len(calls) > 1 or (cause_of(error) == "died" and not is_last_try):
                for call in calls:
                    await self._send([call], is_last_try=True)
            elif not calls[0].result.done():
                failure = WorkerFailed("".join(traceback.format_exception(error)), cause_of(error))
                calls[0].result.set_exception(error if isinstance(error, BlogspiderError) else failure)
        else:
            for call, result in zip(calls, results, strict=True):
                if not call.result.done():
                    call.result.set_result(result)

    def submit(self, seconds: float | None, function: Callable[..., T], *args: object) -> Future[T]:
        """For callers with no event loop. `cause_of` explains what the future raises."""
        with self._lock:
            self._replace_if_broken()
            future = self._pool.schedule(function, args, timeout=seconds)
            self._unfinished.add(future)
        future.add_done_callback(self._note_end)
        return future

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()

    def _note_end(self, future: Future[Any]) -> None:
        self._unfinished.discard(future)
        if not future.cancelled() and isinstance(future.exception(), BrokenExecutor):
            threading.Thread(target=self._replace_if_broken).start()  # Pebble's own cannot join itself.

    def _replace_if_broken(self) -> None:
        """Pebble gives up when a worker dies while none is busy, and forgets the calls that it has queued."""
        with self._lock:
            if self._closed or self._pool.active:
                return
            self._pool.join()
            for future in list(self._unfinished):
                with suppress(InvalidStateError):
                    future.set_exception(BrokenExecutor("A worker died before this call began."))
            self._pool = self._start()

    def _start(self) -> pebble.ProcessPool:
        can_fork = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TEMP_FOLDER
        context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
        pool = pebble.ProcessPool(self.count, 0, _set_up_worker, [dict(os.environ), self._leftovers], context)
        resource_tracker.ensure_running()  # Now, since starting it unblocks Ctrl-C.
        with _ctrl_c_withheld():
            pool.schedule(int)
        return pool


def _call_each(work: Sequence[tuple[Callable[..., Any], tuple[object, ...]]]) -> list[Any]:
    return [function(*args) for function, args in work]


def cause_of(error: BaseException) -> Cause:
    if isinstance(error, pebble.ProcessExpired | BrokenExecutor):
        return "died"
    is_pebbles = error.args[:1] == ("Task timeout",)  # A call may raise a TimeoutError of its own.
    return "timed_out" if isinstance(error, TimeoutError) and is_pebbles else "raised"


@contextmanager
def _ctrl_c_withheld() -> Iterator[None]:
    """New processes inherit the mask, so a Ctrl-C that comes while they are loading is ours alone."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _set_up_worker(environ: Mapping[str, str], leftovers: Sequence[Path]) -> None:
    os.environ.clear()  # It holds what the fork server was started with.
    os.environ.update(environ)
    gc.freeze()  # What the fork server loaded need not be searched for cycles, nor copied for that.
    gc.set_threshold(20_000)
    threading.Thread(target=_end_with_parent, args=[leftovers], daemon=True).start()


def _end_with_parent(leftovers: Sequence[Path]) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        for folder in leftovers:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
