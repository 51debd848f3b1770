"""Worker processes in which a crash or a hang costs one call.

The standard pools fail every pending call when one worker dies, and their workers outlive `kill -9`.
"""

import asyncio
import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, Self, TypeVar

from blogspider.errors import BlogspiderError

T = TypeVar("T")
PAGE_SECONDS = 30
BLOG_SECONDS = 600
_LENGTH = struct.Struct("!Q")


class WorkerFailed(Exception):
    """The call raised, ran out of time, or took its process down."""


class Workers:
    def __init__(self, count: int) -> None:
        self.backlog_bytes = 0
        self.count = count
        self._idle: asyncio.Queue[_Worker] = asyncio.Queue()
        self._all = [_Worker() for _ in range(count)]

    async def __aenter__(self) -> Self:
        for worker in self._all:
            await worker.start()
            self._idle.put_nowait(worker)
        return self

    async def __aexit__(self, *exception: object) -> None:
        for worker in self._all:
            await worker.stop()

    async def call(self, seconds: int, function: Callable[..., T], *args: object) -> T:
        request = pickle.dumps((seconds, function, args), pickle.HIGHEST_PROTOCOL)
        self.backlog_bytes += len(request)
        try:
            worker = await self._idle.get()
            try:
                error, result = await worker.exchange(request)
            finally:
                self._idle.put_nowait(worker)
        finally:
            self.backlog_bytes -= len(request)
        if error:
            raise error
        return result  # type: ignore[no-any-return]


class _Worker:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> asyncio.subprocess.Process:
        if self._process is None or self._process.returncode is not None:
            # -P keeps the current folder's modules out. A session of its own keeps Ctrl-C out.
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=1 << 20,
                start_new_session=True,
            )
        return self._process

    async def exchange(self, request: bytes) -> Any:
        process = await self.start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_LENGTH.pack(len(request)) + request)
            (size,) = _LENGTH.unpack(await process.stdout.readexactly(_LENGTH.size))
            return pickle.loads(await process.stdout.readexactly(size))
        except asyncio.IncompleteReadError:
            status = await process.wait()
            cause = "ran out of time" if status == -signal.SIGALRM else f"ended with status {status}"
            raise WorkerFailed(f"the worker {cause}") from None
        except asyncio.CancelledError:
            self._abandon()  # Its reply would be taken for the next call's.
            raise

    def _abandon(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
        self._process = None

    async def stop(self) -> None:
        process = self._process
        self._abandon()
        if process:
            await process.communicate()


def serve(parent: int) -> None:
    """A worker's life: answer calls until the parent goes."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A stray print must not enter the replies.
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    with suppress(BrokenPipeError, EOFError):
        while True:
            reply = _answer(_read(sys.stdin.buffer))
            replies.write(_LENGTH.pack(len(reply)) + reply)
            replies.flush()
    os._exit(0)


def _read(stream: BinaryIO) -> bytes:
    head = stream.read(_LENGTH.size)
    if len(head) == _LENGTH.size and len(body := stream.read(size := _LENGTH.unpack(head)[0])) == size:
        return body
    raise EOFError


def _answer(request: bytes) -> bytes:
    seconds, function, args = pickle.loads(request)
    signal.alarm(seconds)  # Unhandled, it ends the process even inside a C library.
    try:
        return pickle.dumps((None, function(*args)), pickle.HIGHEST_PROTOCOL)
    except BlogspiderError as error:
        return pickle.dumps((error, None))
    except Exception:
        return pickle.dumps((WorkerFailed(traceback.format_exc()), None))
    finally:
        signal.alarm(0)


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
