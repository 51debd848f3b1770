"""Worker processes for parsing and analysis, in which a crash or a hang costs one call."""

import asyncio
import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable
from typing import TypeVar

from pebble import ProcessPool

from blogspider.errors import BlogspiderError

T = TypeVar("T")
PAGE_SECONDS = 30
BLOG_SECONDS = 600
FILE_SECONDS = 3600


class WorkerFailed(Exception):
    """The call raised, ran out of time, or took its process down."""


class Workers:
    def __init__(self, count: int) -> None:
        self.count = count
        os.environ["PYTHONSAFEPATH"] = "1"  # Keeps the current folder's modules out of the workers.
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPool(count, initializer=_end_with_parent, context=context)
        # Workers inherit the mask, so a Ctrl-C that comes while they are loading is ours alone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            self._pool.schedule(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    async def call(self, seconds: int, function: Callable[..., T], *args: object) -> T:
        try:
            return await asyncio.wrap_future(self._pool.schedule(function, args, timeout=seconds))
        except BlogspiderError:
            raise
        except Exception as error:
            raise WorkerFailed("".join(traceback.format_exception(error))) from None

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
