"""What the `blogs` and `feeds` spiders share: the callbacks that take a visit from one step to the next."""

import asyncio
import math
import time
import traceback
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, suppress
from functools import cached_property
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from blogspider import item_processor, repository
from blogspider.config import Config, read_settings
from blogspider.crawl.limits import Limits, Options, Share
from blogspider.crawl.pages.recorder import note_problem
from blogspider.crawl.queue.visit import Visit
from blogspider.crawl.queue.visit_queue import VisitQueue
from blogspider.crawl.route import Route
from blogspider.crawl.steps import Reply, Step
from blogspider.crawl.storage import Storage, open_storage
from blogspider.crawl.turn import Turn
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.exporters import FinishedPosts
from blogspider.extensions.backend import Backend
from blogspider.extract.limits import MAX_XML_BYTES
from blogspider.index.documents import POST_FIELDS
from blogspider.items import Item
from blogspider.model.addresses import with_ascii_host
from blogspider.model.clock import now_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.urls import host_of
from blogspider.responses import as_reply
from blogspider.scheduler import Scheduler, priority_of
from blogspider.terminal import printable, say
from blogspider.workers import WorkerFailed

Output = AsyncIterator[Request | Item]


class VisitingSpider(Spider):  # Not an ABC: with one, Scrapy's feed exports fail on `__provides__`.
    custom_settings = {"HTTPERROR_ALLOW_ALL": True}  # noqa: RUF012 (Scrapy's own declaration)
    creates_indices = True
    storage: Storage
    options: Options
    queue: VisitQueue  # No property: feed exports read all of a spider's attributes before it starts.

    def __init__(self, *, worker: str | None = None, **limits: Any) -> None:
        super().__init__()
        self.completed = False
        self.turns: dict[str, Turn] = {}
        self.queue_opened = asyncio.Event()
        self._worker = worker
        # Scrapyd passes arguments of its own, such as _job.
        self._limits = {name: value for name, value in limits.items() if not name.startswith("_")}
        self._opened = AsyncExitStack()
        self._all_finished = asyncio.Event()

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """`-O FILE` writes posts, with the fields that a reader wants."""
        super().update_settings(settings)
        defaults = {
            "item_filter": FinishedPosts,
            "fields": settings.getlist("FEED_EXPORT_FIELDS") or POST_FIELDS,
        }
        feeds = {uri: defaults | options for uri, options in settings.getdict("FEEDS").items()}
        settings.set("FEEDS", feeds, SETTINGS_PRIORITIES["cmdline"] + 1)  # Or -O is merged over it again.

    def check_arguments(self) -> None:
        """Before an engine is started."""

    def visiting(self) -> Output:
        raise NotImplementedError

    def summary(self) -> list[str]:
        raise NotImplementedError

    async def start(self) -> Output:
        try:
            await self._open()
            async for output in self.visiting():
                yield output
            self.completed = self.backend.error is None
        except BlogspiderError as error:
            self.backend.fail(error)

    def parse_answer(self, response: Response, visit: Visit, step: Step) -> Output:
        return self._take(visit, step, as_reply(response, step), response.meta)

    def parse_failure(self, failure: Failure) -> Output:
        request: Request = failure.request  # type: ignore[attr-defined]
        visit, step = request.cb_kwargs["visit"], request.cb_kwargs["step"]
        return self._take(visit, step, as_reply(failure.value, step), request.meta)

    def request_for(self, visit: Visit, step: Step | None = None) -> Request:
        """With no step, the request that opens the visit's next turn."""
        meta: dict[str, Any] = {
            "given": visit.given,
            "private": visit.private,
            **({} if step else {"opens": visit}),
        }
        priority, step = priority_of(visit, is_open=step is not None), step or visit.first_step
        meta["may_follow"] = step.may_follow
        if step.is_sitemap:
            meta["download_maxsize"] = MAX_XML_BYTES
        try:
            request = Request(with_ascii_host(step.url))
        except ValueError:
            request = Request("about:invalid")  # The guard refuses it, as it does any bad address.
        return request.replace(
            callback=self.parse_answer,
            errback=self.parse_failure,
            headers=step.validators,
            priority=priority,
            meta=meta,
            cb_kwargs={"visit": visit, "step": step},
            dont_filter=True,  # Each blog's frontier knows what it has seen.
        )

    async def until_done(self, visits: Iterable[Visit], patience: float = math.inf) -> Output:
        """Request these visits, and wait up to `patience` seconds for all that are under way."""
        deadline = time.monotonic() + patience
        for visit in visits:
            yield self.request_for(visit)
        while self.queue.unfinished and not self.backend.error and time.monotonic() < deadline:
            self._all_finished.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._all_finished.wait(), 1)
            if self.queue.unfinished and self._is_at_a_standstill():
                async for output in self._get_going():
                    yield output

    async def closed(self, reason: str) -> None:
        try:
            await self._opened.aclose()
        except BlogspiderError as error:
            self.backend.error = self.backend.error or error
        if self.completed and not self.backend.error:
            say("\n".join(map(printable, self.summary())))

    @cached_property
    def backend(self) -> Backend:
        return Backend.of(self.crawler)

    @cached_property
    def scheduler(self) -> Scheduler:
        return cast(Scheduler, self.crawler.engine.scheduler)

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(f"blogspider/{name}")

    async def open_queue(self, run: str | None) -> list[Visit]:
        """Returns what an earlier process left of the run."""
        resumed = await self.scheduler.resume(run, self.options)
        self.queue = self.scheduler.visits
        self.queue_opened.set()
        return resumed

    async def _open(self) -> None:
        config, share, backend = Config.from_env(), Share.parse(self._worker), self.backend
        limits = read_settings(Limits, "BLOGSPIDER_CRAWL_").overridden(**self._limits)
        self.max_posts = limits.max_posts if self._limits.get("max_posts") is not None else None
        self.check_arguments()
        _ = backend.workers  # They load while we connect.
        await backend.connect(lambda: open_store(config, write=self.creates_indices))
        opening = open_storage(backend.indices, backend.ledgers, repository.folder(config), share)
        self.storage = await self._opened.enter_async_context(opening)
        self.options = Options(limits, share, now_iso())
        self.crawler.signals.connect(self._index_what_was_fetched, item_processor.closing)

    async def _take(self, visit: Visit, step: Step, reply: Reply, meta: dict[str, Any]) -> Output:
        is_interrupted = isinstance(reply.outcome, FetchFailed) and reply.outcome.reason == "interrupted"
        if self.backend.error or visit.outcome or is_interrupted:
            return
        if "sitemaps" in meta and host_of(step.url) == host_of(visit.home or visit.url):
            visit.sitemaps = meta["sitemaps"]
        turn = self.turns.get(visit.id) or self._begin_turn(visit)
        try:
            try:
                async for output in self._advance(turn, step, reply):
                    yield output
            except BlogspiderError:
                raise
            except Exception as error:  # Whatever one site sets off must not end the crawl of the others.
                reason = "reader_crashed" if isinstance(error, WorkerFailed) else "internal_error"
                note_problem(self.count, step.url, reason, traceback.format_exc())
                for following in await self._give_up(turn, reason):
                    yield self.request_for(following)
        except BlogspiderError as error:
            self.backend.fail(error)

    async def _advance(self, turn: Turn, step: Step, reply: Reply) -> Output:
        """Take in an answer. Then ask for what follows from it or, if the turn is over, yield the blog."""
        await turn.receive(step, reply)
        if (steps := await turn.advance()) is not None:
            for each in steps:
                yield self.request_for(turn.visit, each)
            return
        if items := await turn.route.items(is_final=turn.next_step is None and not turn.visit.has_more):
            with self._processor.expecting(items) as delivery:
                for item in items:
                    yield item
                await delivery.completed()
        for following in await self._end_turn(turn, published=bool(items)):
            yield self.request_for(following)

    async def _get_going(self) -> Output:
        """Some component has dropped the requests, or broken off the callbacks, that visits wait for."""
        for visit in list(self.queue.unfinished.values()):
            turn = self.turns.get(visit.id)
            if turn and not turn.outstanding:
                for following in await self._give_up(turn, "filtered"):
                    yield self.request_for(following)
            for step in list(turn.outstanding.values()) if turn else [visit.first_step]:
                async for output in self._take(visit, step, Reply(FetchFailed("filtered")), {}):
                    yield output
            if self.scheduler.has_pending_requests():
                return

    def _begin_turn(self, visit: Visit) -> Turn:
        route = Route(visit, self.queue, self.storage, self.backend.workers, self.options, self.count)
        scheduler = self.scheduler
        self.turns[visit.id] = Turn(visit, route, 2 * scheduler.host_width, is_paced=scheduler.is_paced)
        return self.turns[visit.id]

    async def _end_turn(self, turn: Turn, *, published: bool) -> list[Visit]:
        visit = turn.visit
        visit.requests_left = turn.requests_left()
        following = await turn.route.close(published=published, next_step=turn.next_step)
        del self.turns[visit.id]
        self.scheduler.end_turn(visit)
        if not self.queue.unfinished:
            self._all_finished.set()
        return following

    async def _give_up(self, turn: Turn, reason: str) -> list[Visit]:
        if not turn.abandon():
            return []
        await turn.route.give_up(FetchFailed(reason))
        return await self._end_turn(turn, published=False)

    async def _index_what_was_fetched(self) -> None:
        """When the crawl is stopped early, and callbacks no longer run."""
        if self.turns and not self.backend.error:
            say("Stopping: indexing what was fetched. The same command continues from here.")

        async def index(turn: Turn) -> None:
            with suppress(WorkerFailed):
                if items := await turn.route.items(is_final=False, is_last=True):
                    await self._processor.deliver(items)
                    await turn.route.close(published=True, next_step=turn.interrupted_step)

        try:
            await asyncio.gather(*map(index, [] if self.backend.error else self.turns.values()))
        except BlogspiderError as error:
            self.backend.fail(error)

    def _is_at_a_standstill(self) -> bool:
        engine = self.crawler.engine
        is_scraping = engine.scraper.slot and not engine.scraper.slot.is_idle()
        return not (
            is_scraping
            or engine.downloader.active
            or self.scheduler.has_pending_requests()
            or engine.needs_backout()
        )

    @property
    def _processor(self) -> item_processor.ItemProcessor:
        return cast(item_processor.ItemProcessor, self.crawler.engine.scraper.itemproc)
