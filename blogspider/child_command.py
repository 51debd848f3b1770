"""`blogspider` as a child process."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from threading import Lock, Timer
from typing import IO

GRACE_SECONDS = 60  # After Ctrl-C a crawl still ranks what it has read.


class ChildCommand:
    """One run of the command line. It may be stopped from any thread, also before it has started."""

    def __init__(
        self, arguments: Sequence[str], environ: Mapping[str, str] | None = None, *, detached: bool = False
    ) -> None:
        """A `detached` one gets no signal from the terminal, and those that we send reach its workers too."""
        self.stopped = False
        self._arguments, self._environ, self._detached = arguments, environ, detached
        self._process: subprocess.Popen[str] | None = None
        self._lock = Lock()

    def run(
        self, hear: Callable[[str], object], stderr: IO[str] | int | None = subprocess.STDOUT
    ) -> int | None:
        """Pass each line of its output to `hear`. Return its exit status, or None if it never started."""
        with self._lock:
            if self.stopped:
                return None
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "blogspider", *self._arguments],
                env=self._environ,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=stderr,
                errors="replace",
                start_new_session=self._detached,
            )
        with process:
            try:
                for line in process.stdout or ():
                    hear(line.rstrip())
            except BaseException:
                self._signal(signal.SIGKILL)
                raise
        return process.returncode

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        """As Ctrl-C does. What is left of it after `grace` seconds is killed."""
        with self._lock:
            if not self.stopped:
                self._signal(signal.SIGINT)
            self.stopped = True
        killer = Timer(grace, self._signal, [signal.SIGKILL])
        killer.daemon = True
        killer.start()

    def _signal(self, number: int) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                (os.killpg if self._detached else os.kill)(self._process.pid, number)
