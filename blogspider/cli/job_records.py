"""The page's jobs on disk, a folder each, so that they can be shown and continued after a restart."""

import shutil
from collections import deque
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Self

import msgspec

from blogspider import events
from blogspider.child_command import ChildCommand
from blogspider.terminal import printable, say
from search_ui.api.console import Job, JobState

LINES_LOGGED = 30


class Order(msgspec.Struct, frozen=True):
    """What to run. `seeds` is the text of a list, which the command gets as a file."""

    arguments: list[str]
    seeds: str = ""
    skipped: events.Skipped | None = None


class JobRecord:
    def __init__(self, folder: Path, job: Job, order: Order) -> None:
        self.job, self.order = job, order
        self._folder, self._journal = folder, folder / "events.jsonl"
        self._command: ChildCommand | None = None
        self._lock = Lock()

    @classmethod
    def load(cls, folder: Path) -> Self:
        job = msgspec.json.decode((folder / "job.json").read_bytes(), type=Job)
        if not job.is_over:
            job.state = "cut_off"
        return cls(folder, job, msgspec.json.decode((folder / "order.json").read_bytes(), type=Order))

    def with_events(self) -> Job:
        job = msgspec.structs.replace(self.job)  # First, since the events of a job that is over are complete.
        job.events = events.read(self._journal)
        return job

    def is_settled(self) -> bool:
        return self.job.is_over or events.Decided() in events.read(self._journal)

    def line_up(self) -> ChildCommand:
        """For its first run, or for another. Pass the result to `run` when its turn comes."""
        arguments, order = self.order.arguments, self.order
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / "order.json").write_bytes(msgspec.json.encode(order))
        self._journal.write_bytes(b"")
        if order.seeds:
            (seeds := self._folder / "seeds.opml").write_text(order.seeds, "utf-8")
            arguments = [*arguments, str(seeds)]
        if order.skipped:
            events.append(self._journal, order.skipped)
        self._command = ChildCommand(arguments, detached=True, journal=self._journal)
        self._enter("waiting")
        return self._command

    def run(self, command: ChildCommand) -> None:
        with self._lock:
            if command.stopped:
                return
            self._enter("running")
        output: deque[str] = deque(maxlen=LINES_LOGGED)
        try:
            status = command.run(lambda line: output.append(printable(line)))
        except OSError as error:
            output.append(str(error))
            status = 1
        told = events.read(self._journal)
        with self._lock:
            if status == 0:
                self._enter("partly_done" if any(map(_is_shortfall, told)) else "done")
            elif command.stopped:
                self._enter("stopped" if self.job.state == "stopping" else "cut_off")
            else:
                if not any(isinstance(event, events.Failed) for event in told):
                    say("\n".join([f"`blogspider {self.job.command}` ended with status {status}:", *output]))
                    events.append(self._journal, events.Failed("crashed", ""))
                self._enter("failed")

    def stop(self) -> None:
        with self._lock:
            if self._command and not self.job.is_over:
                self._command.stop()
                self._enter("stopped" if self.job.state == "waiting" else "stopping")

    def cut_off(self, grace: float) -> None:
        if self._command:
            self._command.stop(grace)

    def delete(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _enter(self, state: JobState) -> None:
        self.job.state = state
        with suppress(OSError):  # On a full disk the page must still hear how the job ended.
            (draft := self._folder / "draft").write_bytes(msgspec.json.encode(self.job))
            draft.replace(self._folder / "job.json")


def load_all(folder: Path) -> list[JobRecord]:
    """The oldest first."""
    records = []
    for each in folder.glob("*"):
        with suppress(OSError, msgspec.DecodeError):
            records.append(JobRecord.load(each))
    return sorted(records, key=lambda record: record.job.id)


def _is_shortfall(event: events.Event) -> bool:
    return isinstance(event, events.Skipped | events.Unread)
