"""What the `blogs` and `feeds` spiders share: the callbacks that take a visit from one step to the next."""

import asyncio
import traceback
from collections.abc import AsyncIterator, Iterable
from contextlib import ExitStack, suppress
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings
from twisted.python.failure import Failure

from blogspider import item_processor, repository
from blogspider.config import Config, read_settings
from blogspider.crawl import removal
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.locks import crawl_lease
from blogspider.crawl.page_store import PageStore
from blogspider.crawl.recorder import note_problem
from blogspider.crawl.route import Route, Terms
from blogspider.crawl.steps import Reply, Step
from blogspider.crawl.storage import Storage, read_nested
from blogspider.crawl.turn import Turn
from blogspider.crawl.visit import Visit
from blogspider.crawl.visit_queue import VisitQueue
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.exporters import FinishedPosts
from blogspider.extensions.backend import Backend
from blogspider.extract.limits import MAX_XML_BYTES
from blogspider.index.documents import POST_FIELDS
from blogspider.index.lease import LeaseTaken
from blogspider.index.verdicts import read_removals
from blogspider.items import Item
from blogspider.model.addresses import with_ascii_host
from blogspider.model.clock import now_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.urls import host_of
from blogspider.repository.wrong_clock import note_future_files
from blogspider.responses import as_reply
from blogspider.scheduler import Scheduler, priority_of
from blogspider.terminal import printable, say
from blogspider.workers import WorkerFailed

Output = AsyncIterator[Request | Item]
VERDICTS_EVERY_SECONDS = 3


class VisitingSpider(Spider):  # Not an ABC: with one, Scrapy's feed exports fail on `__provides__`.
    custom_settings = {"HTTPERROR_ALLOW_ALL": True}  # noqa: RUF012 (Scrapy's own declaration)
    creates_indices = True
    storage: Storage
    terms: Terms

    def __init__(self, *, worker: str | None = None, **limits: Any) -> None:
        super().__init__()
        self.completed = False
        self.turns: dict[str, Turn] = {}
        self._worker = worker
        self._limits = {
            name: value for name, value in limits.items() if not name.startswith("_")
        }  # Scrapyd's.
        self._lease = ExitStack()
        self._turn_ended = asyncio.Event()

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

    async def until_done(self, visits: Iterable[Visit] = ()) -> Output:
        """Request these visits, and wait for all that are under way."""
        for visit in visits:
            yield self.request_for(visit)
        while self.queue.unfinished and not self.backend.error:
            self._turn_ended.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._turn_ended.wait(), 1)
                continue
            if self._is_at_a_standstill():  # Some component has dropped the requests that they wait for.
                for visit in list(self.queue.unfinished.values()):
                    turn = self.turns.get(visit.id)
                    for step in list(turn.outstanding.values()) if turn else [visit.first_step]:
                        async for output in self._take(visit, step, Reply(FetchFailed("filtered")), {}):
                            yield output
                    if self.scheduler.has_pending_requests():
                        break

    async def closed(self, reason: str) -> None:
        if not hasattr(self, "storage"):
            return await asyncio.to_thread(self._lease.close)
        self._watching.cancel()
        try:
            if not self.backend.error:
                await self._heed_removals()
                await self.storage.indices.ask(removal.carry_out, self.storage.repository)
        except BlogspiderError as error:
            self.backend.error = error
        finally:
            await asyncio.to_thread(self._lease.close)
        if self.completed and not self.backend.error:
            say("\n".join(map(printable, self.summary())))
        return None

    @property
    def backend(self) -> Backend:
        return Backend.of(self.crawler)

    @property
    def scheduler(self) -> Scheduler:
        return cast(Scheduler, self.crawler.engine.scheduler)

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(f"blogspider/{name}")

    async def resume(self, run: str | None) -> list[Visit]:
        limits = self.terms.limits
        self.queue = VisitQueue(self.storage.indices, run, self.terms.share, limits.max_new_blogs)
        return await self.scheduler.resume(self.queue, limits.blogs_at_once, self.terms.started)

    async def _open(self) -> None:
        config, share, backend = Config.from_env(), Share.parse(self._worker), self.backend
        limits = read_settings(Limits, "BLOGSPIDER_CRAWL_").overridden(**self._limits)
        self.max_posts = limits.max_posts if self._limits.get("max_posts") is not None else None
        self.check_arguments()
        _ = backend.workers  # They load while we connect.
        await backend.connect(lambda: open_store(config, write=self.creates_indices))
        indices, folder, told = backend.indices, repository.folder(config), False
        while True:
            try:
                await asyncio.to_thread(self._lease.enter_context, crawl_lease(indices.store, share))
                break
            except LeaseTaken:
                if not told:
                    say("Waiting for another crawl or reindex to end.")
                told = True
                await asyncio.sleep(1)
        note_future_files(folder)
        await indices.ask(removal.carry_out, folder)
        await indices.make_searchable("blogs", "posts", "links", "pages")
        self.terms = Terms(limits, share, now_iso())
        nested, removals = await asyncio.gather(indices.ask(read_nested), indices.ask(read_removals))
        self._watching = asyncio.create_task(self._watch_verdicts())
        self.storage = Storage(indices, backend.ledgers, PageStore(indices), folder, nested, removals)
        self.crawler.signals.connect(self._index_what_was_fetched, item_processor.closing)

    async def _take(self, visit: Visit, step: Step, reply: Reply, meta: dict[str, Any]) -> Output:
        """Take in an answer. Then ask for what follows from it or, if the turn is over, yield the blog."""
        if (
            self.backend.error
            or visit.outcome
            or (isinstance(reply.outcome, FetchFailed) and reply.outcome.reason == "interrupted")
        ):
            return
        if "sitemaps" in meta and host_of(step.url) == host_of(visit.home or visit.url):
            visit.sitemaps = meta["sitemaps"]
        turn = self.turns.get(visit.id) or self._begin_turn(visit)
        try:
            try:
                await turn.receive(step, reply)
                if (steps := await turn.advance()) is not None:
                    for each in steps:
                        yield self.request_for(visit, each)
                    return
                items = await turn.route.items(is_final=turn.next_step is None and not visit.has_more)
            except BlogspiderError:
                raise
            except Exception as error:
                if not await self._give_up(turn, step, error):
                    return
                items = []
            if items:
                with self._processor.expecting(items) as delivery:
                    for item in items:
                        yield item
                    await delivery.completed()
            for following in await self._end_turn(turn, published=bool(items)):
                yield self.request_for(following)
        except BlogspiderError as error:
            self.backend.fail(error)

    def _begin_turn(self, visit: Visit) -> Turn:
        route = Route(visit, self.queue, self.storage, self.backend.workers, self.terms, self.count)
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
            self._turn_ended.set()
        return following

    async def _give_up(self, turn: Turn, step: Step, error: Exception) -> bool:
        """Something on one site that nobody foresaw must not end the crawl of all the others."""
        reason = "reader_crashed" if isinstance(error, WorkerFailed) else "internal_error"
        note_problem(self.count, step.url, reason, "".join(traceback.format_exception(error)))
        if is_first := turn.abandon():
            await turn.route.give_up(FetchFailed(reason))
        return is_first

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

    async def _watch_verdicts(self) -> None:
        while True:
            await asyncio.sleep(VERDICTS_EVERY_SECONDS)
            with suppress(BlogspiderError):  # If it lasts, a write will say so.
                await self._heed_removals()

    async def _heed_removals(self) -> None:
        """The user may remove a blog that is being crawled. What we wrote meanwhile is erased at the end."""
        storage = self.storage
        removals = await storage.indices.ask(read_removals)
        if removals.blogs - storage.removals.blogs or removals.posts - storage.removals.posts:
            removal.promise_erasure(storage.repository)
        storage.removals = removals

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
