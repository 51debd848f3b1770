"""The scheduler: priorities, fairness between operators, and a limit on the blogs that are read in depth."""

import math
import sys
from functools import cached_property
from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import Deferred

from blogspider.crawl.job import Task
from blogspider.crawl.queue.fair_queue import FairQueue, Waiting
from blogspider.middlewares.pacing import PacingMiddleware
from blogspider.model.urls import operator_of

# Every blog first, depth later. Within each, what was begun is finished before more is begun.
FIRST_PASS_PAGE, FIRST_PASS, DEEPER_PAGE = 30, 20, 10
OPERATOR_WIDTH = 4  # They share one pause, so more would only wait in the downloader.


def priority_of(task: Task, *, is_open: bool) -> int:
    """Negative for a request that opens a deeper turn, and so needs a place."""
    if task.turn == 0:
        return FIRST_PASS_PAGE if is_open else FIRST_PASS + task.job.is_urgent
    # The blogs that have had the least come first.
    return DEEPER_PAGE if is_open else -task.turn - task.posts.bit_length()


class Scheduler(BaseScheduler):
    """Requests are not stored: those of a run follow from its tasks and from the blogs' stored pages."""

    def __init__(self, crawler: Crawler, dupefilter: BaseDupeFilter) -> None:
        settings = crawler.settings
        self.crawler = crawler
        self.dupefilter = dupefilter
        self.is_paced = settings.getfloat("DOWNLOAD_DELAY") > 0
        self.host_width = 1 if self.is_paced else settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self.places = sys.maxsize  # For blogs that are being read in depth.
        self.holding_places: set[str] = set()  # The ids of their tasks. The spider frees them.
        self._queue = FairQueue[Request](self.host_width, OPERATOR_WIDTH if self.is_paced else sys.maxsize)
        self._waiting = self._waiting_for_a_place = 0
        self._in_downloader: dict[Request, Waiting[Request]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings["JOBDIR"]:  # It would remember what was seen, though no request is stored.
            return cls(crawler, RFPDupeFilter(fingerprinter=crawler.request_fingerprinter))
        return cls(crawler, build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler))

    def open(self, spider: Spider) -> Deferred[None] | None:
        return self.dupefilter.open()

    def close(self, reason: str) -> Deferred[None] | None:
        return self.dupefilter.close(reason)

    def __len__(self) -> int:
        return self._waiting

    def has_pending_requests(self) -> bool:
        return self._waiting > (0 if self._has_a_place else self._waiting_for_a_place)

    def enqueue_request(self, request: Request) -> bool:
        if not request.dont_filter and self.dupefilter.request_seen(request):
            assert self.crawler.spider
            self.dupefilter.log(request, self.crawler.spider)
            return False
        request.meta["scheduled"] = True
        operator = self._pacing.recipient_of(request).server if self._pacing else operator_of(request.url)
        request.meta["queued_for"] = operator
        self._queue.push(request, request.priority, urlparse_cached(request).netloc.lower(), operator)
        self._count(request, 1)
        self.crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        for request in self._in_downloader.keys() - self.crawler.engine.downloader.active:
            self._queue.release(self._in_downloader.pop(request))
        if (waiting := self._queue.pop(-math.inf if self._has_a_place else 0)) is None:
            return None
        request = waiting.item
        self._in_downloader[request] = waiting
        self._count(request, -1)
        if task := request.meta.pop("opens", None):
            if request.priority < 0:
                self.holding_places.add(task.id)
            request.priority = priority_of(task, is_open=True)  # For its retries and redirects.
        self.crawler.stats.inc_value("scheduler/dequeued")
        return request

    @cached_property
    def _pacing(self) -> PacingMiddleware | None:
        return self.crawler.get_downloader_middleware(PacingMiddleware)

    @property
    def _has_a_place(self) -> bool:
        return len(self.holding_places) < self.places

    def _count(self, request: Request, change: int) -> None:
        self._waiting += change
        self._waiting_for_a_place += change * (request.priority < 0)
