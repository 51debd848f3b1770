"""Progress, on standard error and in the engine, where `status` and the search page find it."""

import asyncio
import shutil
import sys
import time
from collections import Counter
from contextlib import suppress
from typing import Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from blogspider.errors import BlogspiderError
from blogspider.index import progress
from blogspider.item_processor import closing
from blogspider.middlewares.pacing import PacingMiddleware
from blogspider.model.progress import Progress
from blogspider.model.urls import operator_of
from blogspider.spiders.base import VisitingSpider
from blogspider.terminal import printable

EVERY_SECONDS = 1
LOGGED_EVERY_SECONDS = 10
VISITS_A_SECOND = 10_000  # Going through the visits must not crowd out the work.


class ProgressReporter:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self.is_live = sys.stderr.isatty()
        self._began = time.monotonic()
        self._operators: dict[str, str] = {}
        self._reporting: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        reporter = cls(crawler)
        crawler.signals.connect(reporter.spider_opened, signals.spider_opened)
        crawler.signals.connect(reporter.stop, closing)
        return reporter

    def spider_opened(self, spider: Spider) -> None:
        if isinstance(spider, VisitingSpider):
            self._spider, self._reporting = spider, asyncio.create_task(self._report(spider))
            self._reporting.add_done_callback(lambda task: task.cancelled() or task.result())  # Logs a fault.

    def stop(self) -> None:
        if self._reporting:
            self._reporting.cancel()
            if self._spider.queue_opened.is_set():
                self._spider.storage.indices.add_nowait(
                    progress.ending(str(self._spider.options.share.number))
                )
            if self.is_live:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    async def _report(self, spider: VisitingSpider) -> None:
        """One line that is redrawn on a terminal, and a line now and then in a log."""
        await spider.queue_opened.wait()
        logged = time.monotonic()
        while True:
            now = self._measure(spider)
            with suppress(BlogspiderError):
                await spider.storage.indices.commit(progress.reporting(str(spider.options.share.number), now))
            if self.is_live:
                width = shutil.get_terminal_size().columns - 1
                print(f"\r\x1b[K{printable(str(now))[:width]}\r", end="", file=sys.stderr, flush=True)
            elif time.monotonic() - logged >= LOGGED_EVERY_SECONDS:
                logged = time.monotonic()
                print(printable(f"Crawling: {now}"), file=sys.stderr, flush=True)
            await asyncio.sleep(EVERY_SECONDS + min(10, len(spider.queue.visits) / VISITS_A_SECOND))

    def _measure(self, spider: VisitingSpider) -> Progress:
        queue, pacing = spider.queue, self.crawler.get_downloader_middleware(PacingMiddleware)
        left, seconds = Counter[str](), Counter[str]()
        for id, visit in queue.unfinished.items():
            if id not in self._operators:
                self._operators[id] = operator_of(visit.url)
            operator, turn = self._operators[id], spider.turns.get(id)
            left[operator] += (own := max(1, turn.requests_left() if turn else 0, visit.requests_left))
            pause = pacing.pause_for(visit.home) if pacing and visit.home else 0
            seconds[operator] = round(max(seconds[operator], left[operator] * self.delay, own * pause))
        requests = self.crawler.stats.get_value("downloader/request_count", 0)
        slowest = max(left, key=lambda operator: (seconds[operator], left[operator]), default=None)
        at_this_rate = left.total() * (time.monotonic() - self._began) / requests if requests > 100 else 0
        posts = {visit.home: visit.posts for visit in queue.visits.values() if visit.posts}
        blogs = len(queue.visits) - len(queue.admissions.standby)
        return Progress(
            blogs=blogs,
            blogs_searchable=len(posts),
            blogs_finished=blogs - len(queue.unfinished),
            posts=sum(posts.values()),
            requests=requests,
            slowest_operator=slowest,
            seconds_left=round(max(seconds[slowest or ""], at_this_rate)),
        )
