"""Commands that `serve` runs in processes of their own, and ends when it ends."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Lock, Timer

from blogspider.terminal import printable
from search_ui.api.console import Job

LINES_KEPT = 60
GRACE_SECONDS = 60  # After Ctrl-C a crawl still ranks what it has read.


class Command:
    """One run of the command line. It may be stopped from any thread, also before it has started."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.stopped = False
        self._arguments = arguments
        self._process: subprocess.Popen[str] | None = None
        self._lock = Lock()

    def run(self, hear: Callable[[str], object]) -> int | None:
        """Pass each line of its output to `hear`. Return its exit status, or None if it never started."""
        with self._lock:
            if self.stopped:
                return None
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "blogspider", *self._arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                start_new_session=True,  # So that a signal reaches its workers too, and only when we send it.
            )
        with process:
            for line in process.stdout or ():
                hear(line.rstrip())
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
                os.killpg(self._process.pid, number)


def run_job(job: Job, command: Command) -> None:
    """Run `command`, keeping `job` up to date."""
    lines: deque[str] = deque(maxlen=LINES_KEPT)

    def hear(line: str) -> None:
        lines.append(printable(line))
        job.output = list(lines)

    if not command.stopped:
        job.state = "running"
    try:
        status = command.run(hear)
    except OSError as error:
        hear(str(error))
        status = 1
    job.state = "stopped" if command.stopped else "failed" if status else "done"
