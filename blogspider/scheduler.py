"""The scheduler: priorities, fairness between operators, and a queue of visits that is kept in the engine.

Only the request that opens a visit's turn is stored. The others follow from the blog's stored pages.
"""

import asyncio
import math
import sys
from typing import Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.internet.defer import Deferred

from blogspider.crawl.limits import Options
from blogspider.crawl.queue.fair_queue import FairQueue, Waiting
from blogspider.crawl.queue.visit import Visit
from blogspider.crawl.queue.visit_queue import VisitQueue
from blogspider.extensions.backend import Backend
from blogspider.middlewares.pacing import PacingMiddleware, authority_of
from blogspider.model.urls import operator_of

# Every blog first, depth later. Within each, what was begun is finished before more is begun.
FIRST_PASS_PAGE, FIRST_PASS, DEEPER_PAGE = 30, 20, 10
OPERATOR_WIDTH = 4  # They share one pause, so more would only wait in the downloader.


def priority_of(visit: Visit, *, is_open: bool) -> int:
    if visit.turn == 0:
        return FIRST_PASS_PAGE if is_open else FIRST_PASS
    # The blogs that have had the least come first.
    return DEEPER_PAGE if is_open else -visit.turn - visit.posts.bit_length()


class Scheduler(BaseScheduler):
    visits: VisitQueue

    def __init__(self, crawler: Crawler, dupefilter: BaseDupeFilter) -> None:
        settings = crawler.settings
        self.crawler = crawler
        self.dupefilter = dupefilter
        self.is_paced = settings.getfloat("DOWNLOAD_DELAY") > 0
        self.host_width = 1 if self.is_paced else settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self.places = sys.maxsize  # For blogs that are being read in depth.
        self._queue = FairQueue[Request](self.host_width, OPERATOR_WIDTH if self.is_paced else sys.maxsize)
        self._waiting = self._waiting_for_a_place = 0
        self._in_downloader: dict[Request, Waiting[Request]] = {}
        self._holding_places: set[str] = set()
        self._timers: dict[str, asyncio.TimerHandle] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings["JOBDIR"]:  # It would remember what was seen, though we store only visits.
            return cls(crawler, RFPDupeFilter(fingerprinter=crawler.request_fingerprinter))
        return cls(crawler, build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler))

    def open(self, spider: Spider) -> Deferred[None] | None:
        return self.dupefilter.open()

    async def resume(self, run: str | None, options: Options) -> list[Visit]:
        """Open a run's queue in the engine, and return what an earlier process left of it."""
        self.places = options.limits.blogs_at_once
        self.visits = VisitQueue(
            Backend.of(self.crawler).indices, run, options.share, options.limits.max_new_blogs
        )
        return await self.visits.load(options.started)

    def end_turn(self, visit: Visit) -> None:
        self._holding_places.discard(visit.id)

    def close(self, reason: str) -> Deferred[None] | None:
        for timer in self._timers.values():
            timer.cancel()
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
        visit: Visit | None = request.meta.get("opens")
        if visit and self.visits.unfinished.get(visit.id) is not visit and not self.visits.add([visit]):
            return False
        request.meta["scheduled"] = True
        self._queue.push(request, request.priority, authority_of(request), operator_of(request.url))
        self._count(request, 1)
        self.crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        for request in self._in_downloader.keys() - self.crawler.engine.downloader.active:
            self._release(self._in_downloader.pop(request))
        if (waiting := self._queue.pop(-math.inf if self._has_a_place else 0)) is None:
            return None
        request = waiting.item
        self._in_downloader[request] = waiting
        self._count(request, -1)
        if visit := request.meta.pop("opens", None):
            request.priority = priority_of(visit, is_open=True)  # For its retries and redirects.
            if visit.turn:
                self._holding_places.add(visit.id)
        self.crawler.stats.inc_value("scheduler/dequeued")
        return request

    @property
    def _has_a_place(self) -> bool:
        return len(self._holding_places) < self.places

    def _count(self, request: Request, change: int) -> None:
        self._waiting += change
        self._waiting_for_a_place += change * (request.priority < 0)

    def _release(self, done: Waiting[Request]) -> None:
        self._queue.release_operator(done.operator)
        pacing = self.crawler.get_downloader_middleware(PacingMiddleware)
        if pacing and (seconds := pacing.seconds_closed(done.host)):
            name = f"{done.host} {done.arrival}"
            self._timers[name] = asyncio.get_running_loop().call_later(seconds, self._reopen, name, done.host)
        elif parked := self._queue.release_host(done.host):
            self._queue.put_back(parked)

    def _reopen(self, timer: str, host: str) -> None:
        del self._timers[timer]
        if parked := self._queue.release_host(host):
            self._count(parked.item, -1)
            self.crawler.engine.crawl(parked.item.replace(dont_filter=True))  # Which also wakes the engine.
