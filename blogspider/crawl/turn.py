"""What all parts of a blog's crawl share during one turn: the time, the writes, and the way to download."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.job import Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.plans import Download, Plan, Reply
from blogspider.crawl.storage import Write
from blogspider.model.clock import iso
from blogspider.model.problems import FetchFailed
from blogspider.model.urls import host_of
from blogspider.terminal import printable, printable_lines

logger = logging.getLogger(__name__)
FIRST_TURN_SECONDS = 20  # Each lasts twice as long as the last, so a blog is composed only a few times.
LONGEST_TURN_SECONDS = 600
UNPACED_FACTOR = 4  # With no pause between requests, the processor is what is scarce.
FAILURES_IN_A_ROW = 20  # Then the site is taken to be down, and is left alone.


@dataclass(frozen=True)
class Run:
    """What holds for every blog of one crawl."""

    started: str
    limits: Limits
    share: Share
    repository: Path
    exclusions: Exclusions
    claim: Callable[[Task, str], bool]  # Whether this task is the one to crawl the blog with that home.
    count: Callable[[str], None]  # Adds one to a named counter in the crawl's statistics.
    is_paced: bool = True
    width: int = 2  # How many of a blog's downloads are asked for at once.


class TurnOver(Exception):
    """Raised within a plan when its time is up or the crawl is stopping."""

    def __init__(self, unanswered: Download) -> None:
        self.unanswered = unanswered


class Turn:
    def __init__(self, task: Task, run: Run, now: datetime) -> None:
        self.run = run
        self.now = self._began = now
        self.writes: list[Write] = []
        self.private, self.sitemaps = set(task.private), task.sitemaps
        self.failures_in_a_row = task.failures_in_a_row
        self.is_interrupted = False
        self._host = host_of(task.home or task.job.url)
        self._at_hand: dict[tuple[str, str], Reply] = {}
        self._is_first, self._has_downloaded = task.turn == 0, False
        seconds = FIRST_TURN_SECONDS * 2 ** min(task.turn - 1, 10) * (1 if run.is_paced else UNPACED_FACTOR)
        self._seconds_allowed = math.inf if self._is_first else min(seconds, LONGEST_TURN_SECONDS)

    @property
    def time(self) -> str:
        return iso(self.now)

    @property
    def seconds(self) -> float:
        return (self.now - self._began).total_seconds()

    def receive(self, download: Download, reply: Reply) -> None:
        """Keep a reply until a plan asks for it."""
        failure = reply.outcome if isinstance(reply.outcome, FetchFailed) else None
        self.is_interrupted |= reply.reason == "interrupted"
        if reply.reason != "interrupted":
            self.failures_in_a_row = self.failures_in_a_row + failure.may_pass if failure else 0
            self.private.update(reply.private)
            if reply.sitemaps is not None and host_of(download.url) == self._host:
                self.sitemaps = list(reply.sitemaps)
            self._at_hand[_identity(download)] = reply

    def enter_host(self, home: str) -> None:
        if host_of(home) != self._host:
            self._host, self.sitemaps = host_of(home), None

    def peek(self, download: Download) -> Reply | None:
        return self._at_hand.get(_identity(download))

    def request(self, downloads: Sequence[Download]) -> Plan[None]:
        """Bring their replies to hand. Raises TurnOver only before any is asked for."""
        if not (wanted := [each for each in downloads if self.peek(each) is None]):
            return
        is_late = self._has_downloaded and self.seconds >= self._seconds_allowed
        if self.is_interrupted or (is_late and wanted[0].follow == "same page"):
            raise TurnOver(wanted[0])
        if self.failures_in_a_row >= FAILURES_IN_A_ROW:
            replies = [Reply(FetchFailed("site_down"))] * len(wanted)
        else:
            replies, self._has_downloaded = (yield wanted), True
        for download, reply in zip(wanted, replies, strict=True):
            self.receive(download, reply)

    def take(self, download: Download) -> Reply | None:
        """None if the crawl was stopped before it came."""
        return self._at_hand.pop(_identity(download), None)

    def download(self, download: Download) -> Plan[Reply]:
        yield from self.request([download])
        if (reply := self.take(download)) is None:
            raise TurnOver(download)
        return reply

    def pause(self) -> None:
        """There is something worth showing, so end before the next download."""
        if self._has_downloaded or self._is_first:
            self._seconds_allowed, self._has_downloaded = -math.inf, True

    def note_problem(self, url: str, reason: str, detail: object = "") -> None:
        self.run.count(f"problems/{reason}")
        logger.info("%s: %s %s", reason, printable(url[:200]), printable_lines(str(detail)))


def _identity(download: Download) -> tuple[str, str]:
    return download.follow, download.key if download.follow == "same page" else download.url
