"""What the page asks for, as command lines. Typed text is only ever an address or a topic, after `--`."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from blogspider import events
from blogspider.child_command import ChildCommand
from blogspider.cli.job_records import JobRecord, Order, load_all
from blogspider.errors import BadInput
from blogspider.model.verdicts import RULINGS, Ruling, command_of
from blogspider.seeds import Seeds, read_seeds, web_address
from blogspider.terminal import printable
from blogspider.workers import ProcessPool
from search_ui.api.console import Addresses, Job, Repair, Upload
from search_ui.errors import NotFound

CRAWLS = ("run", "discover", "refresh")
FINISHED_KEPT = 10  # Of the crawls, and of the other jobs.
SUBJECTS_SHOWN = 3
PROBLEMS_SHOWN = 20
LIST_SECONDS = 10  # A real subscription list takes a fraction of one.
VERDICTS_AT_ONCE = 4
EXIT_SECONDS = 8  # Docker kills a container 10 s after asking it to stop.


class Subprocesses:
    """Crawls take turns, since two would ask a host twice as often. Nothing else waits for a crawl."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._crawls, self._others = ThreadPoolExecutor(1), ThreadPoolExecutor(VERDICTS_AT_ONCE)
        self._records = load_all(folder)
        self._lock = Lock()
        self._reader: ProcessPool | None = None

    def read_list(self, upload: Upload) -> Seeds:
        """Anyone may send one, so it is read in a process of its own, which cannot hold up the server."""
        with self._lock:
            reader = self._reader = self._reader or ProcessPool(1, preload=[__name__])
        with TemporaryDirectory() as folder:
            try:
                return reader.submit(LIST_SECONDS, _read, upload, folder).result()
            except TimeoutError:
                raise BadInput(f"The list takes over {LIST_SECONDS} s to read. Send a shorter one.") from None

    def crawl(self, listed: Addresses, *, follow_links: bool, public_only: bool = False) -> Job:
        if not listed.urls:
            raise BadInput("There is no blog to add.")
        skipped = events.Skipped(listed.unusable[: events.EXAMPLES]) if listed.problems else None
        options = ["--depth", str(int(follow_links)), *["--public-only"] * public_only]
        order = Order(["run", *options, "--"], _as_opml(listed), skipped)
        return self._start(order, listed.urls)

    def discover(self, topics: Sequence[str], language: str | None) -> Job:
        topics = [printable(topic).strip() for topic in topics if topic.strip()]
        options = ["--language", language] if language else []
        return self._start(Order(["discover", *options, "--", *topics]), topics)

    def rule(self, verdict: Ruling, addresses: Sequence[str], *, undo: bool) -> Job:
        urls = list(map(_address, addresses))
        options = ["--undo"] if undo else ["--spam"] * (verdict == "spam")
        return self._start(Order([command_of(verdict), *options, "--", *urls]), urls, undo=undo)

    def take_down(self, post: str, *, undo: bool) -> Job:
        url = _address(post)
        return self._start(Order(["remove", *["--undo"] * undo, "--post", "--", url]), [url], undo=undo)

    def repair(self, command: Repair) -> Job:
        return self._start(Order(command.split()), [])

    def check_feeds(self) -> Job:
        return self._start(Order(["refresh", "--all"]), [])

    def jobs(self) -> list[Job]:
        return [record.with_events() for record in reversed(self._records)]

    def stop(self, id: int) -> None:
        self._record(id).stop()

    def again(self, id: int) -> Job:
        with self._lock:
            record = self._record(id)
            if record.job.is_over:
                record = self._twin(record.order) or self._line_up(record)
            return record.with_events()

    def close(self) -> None:
        for record in self._records:
            record.cut_off(EXIT_SECONDS)
        self._crawls.shutdown(cancel_futures=True)
        self._others.shutdown(cancel_futures=True)
        if self._reader:
            self._reader.close()

    def _record(self, id: int) -> JobRecord:
        for record in self._records:
            if record.job.id == id:
                return record
        raise NotFound("id", "There is no such job.")

    def _twin(self, order: Order) -> JobRecord | None:
        """A crawl that is already under way. A verdict has none, since it may have been reversed since."""
        under_way = (each for each in self._records if each.job.state in ("waiting", "running"))
        return next((each for each in under_way if each.order == order and each.job.command in CRAWLS), None)

    def _start(self, order: Order, subjects: Sequence[str], *, undo: bool = False) -> Job:
        with self._lock:
            if twin := self._twin(order):
                return twin.with_events()
            id = max([time.time_ns() // 10**6, *(record.job.id + 1 for record in self._records)])
            shown = list(subjects[:SUBJECTS_SHOWN])
            job = Job(id=id, command=order.arguments[0], undo=undo, subjects=shown, count=len(subjects))
            record = self._line_up(JobRecord(self._folder / str(id), job, order))
            self._records = [*self._without_outdated(record), record]
            return record.with_events()

    def _without_outdated(self, new: JobRecord) -> list[JobRecord]:
        """A new run of the same order stands in for an old one, whose Continue would mislead."""
        over = [each for each in self._records if each.job.is_over and self._lane(each) is self._lane(new)]
        outdated = over[:-FINISHED_KEPT] + [each for each in over if each.order == new.order]
        for record in outdated:
            record.delete()
        return [record for record in self._records if record not in outdated]

    def _line_up(self, record: JobRecord) -> JobRecord:
        verdicts = [each for each in self._records if each.job.command in RULINGS and not each.job.is_over]
        try:
            command = record.line_up()
        except OSError as error:
            raise BadInput(f"The job cannot be recorded in the data folder: {error.strerror}.") from None
        earlier = verdicts if record.job.command in RULINGS else []
        self._lane(record).submit(_run_after, earlier, record, command)
        return record

    def _lane(self, record: JobRecord) -> ThreadPoolExecutor:
        return self._crawls if record.job.command in CRAWLS else self._others


def _run_after(verdicts: Sequence[JobRecord], record: JobRecord, command: ChildCommand) -> None:
    """Verdicts take effect in the order given."""
    for earlier in verdicts:
        while not (command.stopped or earlier.is_settled()):
            time.sleep(0.05)
    record.run(command)


def _read(upload: Upload, folder: str) -> Seeds:
    """Through a file, so that the list is read exactly as the command line reads one."""
    path = Path(folder, re.sub(r"[^\w.-]", "_", upload.name[-60:]).lstrip(".") or "list")
    path.write_bytes(upload.content)
    try:
        seeds = read_seeds([str(path)])
    except BadInput as error:
        raise BadInput(str(error).replace(f"{folder}/", "")) from None
    seeds.problems = [problem.replace(f"{folder}/", "") for problem in seeds.problems[:PROBLEMS_SHOWN]]
    del seeds.unusable[PROBLEMS_SHOWN:]
    return seeds


def _as_opml(listed: Addresses) -> str:
    """All that a crawl takes from a list. The upload itself is not kept, since it may hold passwords."""

    def outline(url: str) -> str:
        typed = url.removeprefix("https://") if url in listed.schemeless else url
        return f'<outline xmlUrl="{escape(typed)}" htmlUrl="{escape(listed.sites.get(url, ""))}"/>'

    return "\n".join(["<opml><body>", *map(outline, listed.urls), "</body></opml>"])


def _address(text: str) -> str:
    """As it was given: posts that share a page differ only after the #."""
    if not web_address(text):
        raise BadInput(f'"{printable(text)[:100]}" is not an http or https address.')
    return text.strip()
