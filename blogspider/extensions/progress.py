"""Progress, on standard error and in the engine, where `status` and the search page find it."""

import asyncio
import shutil
import sys
import time
from collections import Counter
from typing import Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler

from blogspider.index import progress
from blogspider.middlewares.pacing import PacingMiddleware
from blogspider.model.progress import Progress
from blogspider.model.urls import operator_of
from blogspider.signals import closing
from blogspider.spiders.base import TaskSpider
from blogspider.terminal import printable

EVERY_SECONDS = 1
LOGGED_EVERY_SECONDS = 10
TASKS_A_SECOND = 2_000  # Going through the tasks must not crowd out the work.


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
        if isinstance(spider, TaskSpider):
            self._spider, self._reporting = spider, asyncio.create_task(self._report(spider))
            self._reporting.add_done_callback(lambda task: task.cancelled() or task.result())  # Logs a fault.

    def stop(self) -> None:
        if self._reporting:
            self._reporting.cancel()
            if self._spider.queue_opened.is_set():
                self._spider.storage.indices.add(progress.ending(str(self._spider.run.share.number)))
            if self.is_live:
                print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    async def _report(self, spider: TaskSpider) -> None:
        """One line that is redrawn on a terminal, and a line now and then in a log."""
        await spider.queue_opened.wait()
        logged = time.monotonic()
        while True:
            now = self._measure(spider)
            spider.storage.indices.add(progress.reporting(str(spider.run.share.number), now))
            if self.is_live:
                width = shutil.get_terminal_size().columns - 1
                print(f"\r\x1b[K{printable(str(now))[:width]}\r", end="", file=sys.stderr, flush=True)
            elif time.monotonic() - logged >= LOGGED_EVERY_SECONDS:
                logged = time.monotonic()
                print(printable(f"Crawling: {now}"), file=sys.stderr, flush=True)
            await asyncio.sleep(EVERY_SECONDS + min(10, len(spider.queue.tasks) / TASKS_A_SECOND))

    def _measure(self, spider: TaskSpider) -> Progress:
        queue, pacing = spider.queue, self.crawler.get_downloader_middleware(PacingMiddleware)
        left, seconds = Counter[str](), Counter[str]()
        for id in (under_way := spider.awaited.keys() | spider.crawls.keys()):
            task, crawl = queue.tasks[id], spider.crawls.get(id)
            if id not in self._operators:
                self._operators[id] = operator_of(task.job.url)
            operator = self._operators[id]
            left[operator] += (own := max(1, task.requests_left, crawl.requests_left if crawl else 0))
            pause = pacing.pause_for(task.home) if pacing and task.home else 0
            seconds[operator] = round(max(seconds[operator], left[operator] * self.delay, own * pause))
        requests = self.crawler.stats.get_value("downloader/request_count", 0)
        slowest = max(left, key=lambda operator: (seconds[operator], left[operator]), default=None)
        at_this_rate = left.total() * (time.monotonic() - self._began) / requests if requests > 100 else 0
        posts = {task.home: task.posts for task in queue.tasks.values() if task.posts}
        blogs = len(queue.tasks) - len(queue.standby)
        return Progress(
            blogs=blogs,
            blogs_searchable=len(posts),
            blogs_finished=blogs - len(under_way),
            posts=sum(posts.values()),
            requests=requests,
            slowest_operator=slowest,
            seconds_left=round(max(seconds[slowest or ""], at_this_rate)),
        )
