"""`blogspider` as a child process.

The parent stops it by closing its standard input. A signal could arrive while Python is still starting,
and none is sent by a parent that is killed.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread, Timer
from typing import IO

from blogspider import events

GRACE_SECONDS = 60  # After Ctrl-C a crawl still ranks what it has read.
_JOURNAL = "BLOGSPIDER_CHILD_JOURNAL"  # Also marks the process as such a child.


class ChildCommand:
    """One run of the command line. It may be stopped from any thread, also before it has started."""

    def __init__(
        self,
        arguments: Sequence[str],
        environ: Mapping[str, str] = os.environ,
        *,
        detached: bool = False,
        journal: Path | None = None,
    ) -> None:
        """A `detached` one gets no signal from the terminal. Its events are added to the file `journal`."""
        self.stopped = False
        self._arguments, self._detached = arguments, detached
        self._environ = {**environ, _JOURNAL: str(journal or os.devnull)}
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
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                errors="replace",
                start_new_session=self._detached,
            )
        with process:
            try:
                for line in process.stdout or ():
                    hear(line.rstrip())
                return process.wait()
            except BaseException:
                self._kill()
                raise

    def stop(self, grace: float = GRACE_SECONDS) -> None:
        """As Ctrl-C does. What is left of it after `grace` seconds is killed."""
        with self._lock:
            if self._process and self._process.stdin:
                self._process.stdin.close()
            self.stopped = True
        killer = Timer(grace, self._kill)
        killer.daemon = True
        killer.start()

    def _kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                (os.killpg if self._detached else os.kill)(self._process.pid, signal.SIGKILL)


def obey_parent() -> None:
    """The child's side, for when it is ready to be interrupted. In any other process it does nothing."""
    if journal := os.environ.pop(_JOURNAL, None):
        events.record_in(Path(journal))
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's `&` has it ignored.
        Thread(target=_interrupt_at_end_of_input, daemon=True).start()


def _interrupt_at_end_of_input() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # So that it wakes the main thread.
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)
