"""What the page asks for, as command lines. Typed text is only ever an address or a topic, after `--`."""

import re
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from blogspider.child_command import ChildCommand
from blogspider.errors import BadInput
from blogspider.model.verdicts import RULINGS, Ruling, command_of
from blogspider.seeds import Seeds, read_seeds, web_address
from blogspider.terminal import printable
from blogspider.workers import ProcessPool
from search_ui.api.console import Job, Repair, Upload

FINISHED_KEPT = 10
LINES_KEPT = 60
SUBJECTS_SHOWN = 3
PROBLEMS_SHOWN = 20
LIST_SECONDS = 10  # A real subscription list takes a fraction of one.
VERDICTS_AT_ONCE = 4
EXIT_SECONDS = 8  # Docker kills a container 10 s after asking it to stop.


class Subprocesses:
    """Crawls take turns, since two would ask a host twice as often. Nothing else waits for a crawl."""

    def __init__(self) -> None:
        self._crawls, self._others = ThreadPoolExecutor(1), ThreadPoolExecutor(VERDICTS_AT_ONCE)
        self._ids = count(1)
        self._jobs: list[tuple[Job, ChildCommand]] = []
        self._lock = Lock()
        self._reader: ProcessPool | None = None

    def read_list(self, upload: Upload) -> Seeds:
        """Anyone may send one, so it is read in a process of its own, which cannot hold up the server."""
        with self._lock:
            reader = self._reader = self._reader or ProcessPool(1, preload=[__name__])
        with TemporaryDirectory() as folder:
            try:
                return reader.submit(LIST_SECONDS, _read_briefly, upload, folder).result()
            except TimeoutError:
                raise BadInput(f"The list takes over {LIST_SECONDS} s to read. Send a shorter one.") from None

    def crawl(self, upload: Upload, *, follow_links: bool) -> Job:
        folder = TemporaryDirectory()
        try:
            path, seeds = _read(upload, folder.name)
        except BadInput:
            folder.cleanup()
            raise
        job = self._start(["run", "--depth", str(int(follow_links)), "--", path], seeds.urls, self._crawls)
        self._crawls.submit(folder.cleanup)
        return job

    def discover(self, topics: Sequence[str], language: str | None) -> Job:
        topics = [printable(topic).strip() for topic in topics if topic.strip()]
        options = ["--language", language] if language else []
        return self._start(["discover", *options, "--", *topics], topics, self._crawls)

    def rule(self, verdict: Ruling, addresses: Sequence[str], *, undo: bool) -> Job:
        urls = list(map(_address, addresses))
        options = ["--undo"] if undo else ["--spam"] * (verdict == "spam")
        return self._start([command_of(verdict), *options, "--", *urls], urls, self._others, undo=undo)

    def take_down(self, post: str, *, undo: bool) -> Job:
        url = _address(post)
        return self._start(
            ["remove", *["--undo"] * undo, "--post", "--", url], [url], self._others, undo=undo
        )

    def repair(self, command: Repair) -> Job:
        return self._start(command.split(), [], self._others)

    def jobs(self) -> list[Job]:
        return [job for job, _ in reversed(self._jobs)]

    def stop(self, id: int) -> None:
        for job, command in self._jobs:
            if job.id == id and job.state in ("waiting", "running"):
                job.state = "stopping" if job.state == "running" else "stopped"
                command.stop()

    def close(self) -> None:
        for _, command in self._jobs:
            command.stop(EXIT_SECONDS)
        self._crawls.shutdown()
        self._others.shutdown()
        if self._reader:
            self._reader.close()

    def _start(
        self, arguments: list[str], subjects: Sequence[str], lane: ThreadPoolExecutor, *, undo: bool = False
    ) -> Job:
        shown = list(subjects[:SUBJECTS_SHOWN])
        job = Job(id=next(self._ids), command=arguments[0], undo=undo, subjects=shown, count=len(subjects))
        command = ChildCommand(arguments, detached=True)
        with self._lock:
            finished = [each for each in self._jobs if each[0].state in ("done", "failed", "stopped")]
            self._jobs = [each for each in self._jobs if each not in finished[:-FINISHED_KEPT]]
            earlier = [each for each, _ in self._jobs if each.command in RULINGS and job.command in RULINGS]
            self._jobs.append((job, command))
            lane.submit(_run_after, earlier, job, command)
        return job


def _run_after(earlier: Sequence[Job], job: Job, command: ChildCommand) -> None:
    """Verdicts take effect in the order given. One is in force once its command has printed a line."""
    while any(each.state in ("waiting", "running") and not each.output for each in earlier):
        time.sleep(0.05)
    _run_job(job, command)


def _run_job(job: Job, command: ChildCommand) -> None:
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


def _read(upload: Upload, folder: str) -> tuple[str, Seeds]:
    """Through a file, so that the list is read exactly as the command line reads one."""
    path = Path(folder, re.sub(r"[^\w.-]", "_", upload.name[-60:]).lstrip(".") or "list")
    path.write_bytes(upload.content)
    try:
        seeds = read_seeds([str(path)])
    except BadInput as error:
        raise BadInput(str(error).replace(f"{folder}/", "")) from None
    seeds.problems = [problem.replace(f"{folder}/", "") for problem in seeds.problems]
    return str(path), seeds


def _read_briefly(upload: Upload, folder: str) -> Seeds:
    seeds = _read(upload, folder)[1]
    del seeds.problems[PROBLEMS_SHOWN:]
    return seeds


def _address(text: str) -> str:
    """As it was given: posts that share a page differ only after the #."""
    if not web_address(text):
        raise BadInput(f'"{printable(text)[:100]}" is not an http or https address.')
    return text.strip()
