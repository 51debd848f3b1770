"""What `serve --refresh` keeps running beside the server: the refreshing command, and the local engine."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from blogspider.child_command import ChildCommand
from blogspider.cli.console import EXIT_SECONDS
from blogspider.config import Config
from blogspider.engine.node import LocalNode
from blogspider.errors import BlogspiderError
from blogspider.terminal import printable

CHECK_SECONDS = 2
LONGEST_PAUSE_SECONDS = 300


def engine_is_stopped(config: Config) -> bool:
    """Whether this home has a local engine, which is not running."""
    node = LocalNode(config.home)
    return not config.cluster.url and (record := node.record()) is not None and not node.running(record)


@contextmanager
def supervised(config: Config) -> Iterator[None]:
    """Each is started again whenever it ends. An engine that was not running before is stopped afterwards."""
    node, closing = LocalNode(config.home), Event()
    owns_engine = engine_is_stopped(config) or not (config.cluster.url or node.has_been_started())
    refresher = _Refresher(closing)
    threads = [Thread(target=refresher.run), Thread(target=_keep_engine, args=[config, closing])]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        closing.set()
        refresher.command.stop(EXIT_SECONDS)
        for thread in threads:
            thread.join()
        if owns_engine:
            node.stop()


class _Refresher:
    def __init__(self, closing: Event) -> None:
        self.command = ChildCommand(["refresh", "--watch"], detached=True)
        self._closing = closing

    def _hear(self, line: str) -> None:
        if not self._closing.is_set():  # It would only say that it was interrupted.
            _log(line)

    def run(self) -> None:
        pause = 1
        while True:
            started = time.monotonic()
            status = self.command.run(self._hear)
            if self._closing.is_set():
                return
            lasted = time.monotonic() - started > LONGEST_PAUSE_SECONDS
            pause = 1 if lasted else min(2 * pause, LONGEST_PAUSE_SECONDS)
            _log(f"The refresh ended with status {status}. It starts again in {pause} s.")
            if self._closing.wait(pause):
                return


def _keep_engine(config: Config, closing: Event) -> None:
    pause = CHECK_SECONDS
    while not closing.wait(pause):
        try:
            if engine_is_stopped(config):
                LocalNode(config.home).start()
            pause = CHECK_SECONDS
        except (BlogspiderError, OSError) as error:
            _log(str(error))
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _log(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)
