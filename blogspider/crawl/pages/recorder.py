"""Taking a blog's answers into its stored pages and the repository."""

import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.blog_pages import Pages
from blogspider.crawl.pages.page_store import PageStore
from blogspider.crawl.pages.parsing import Context, Taken, take_in
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.steps import Step
from blogspider.extract import Leads, may_hold
from blogspider.model.answers import GONE, MAX_REDIRECTS
from blogspider.model.clock import now_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key, within
from blogspider.repository import Note, NoteKind
from blogspider.repository.writer import writer_for
from blogspider.terminal import printable, printable_lines
from blogspider.workers import PAGE_SECONDS, ProcessPool, WorkerFailed

logger = logging.getLogger(__name__)
Tally = Callable[[str], None]  # Adds one to a named counter in the crawl's statistics.


def note_problem(count: Tally, url: str, reason: str, detail: object = "") -> None:
    count(f"problems/{reason}")
    logger.info("%s: %s %s", reason, printable(url[:200]), printable_lines(str(detail)))


class Recorder:
    def __init__(
        self,
        pages: Pages,
        store: PageStore,
        workers: ProcessPool,
        repository: Path,
        count: Tally,
        is_indexed: Callable[[str], bool],
        before_change: Callable[[], Awaitable[None]],
    ) -> None:
        self._pages = pages
        self._store = store
        self._workers = workers
        self._repository = repository
        self._count = count
        self._is_indexed = is_indexed
        self._before_change = before_change
        self._frames: Counter[str] = Counter()

    def is_post(self, stored: StoredPage) -> bool:
        return stored.likely_post or self._is_indexed(stored.key)

    async def record(
        self, url: str, outcome: Fetched | FetchFailed, known: StoredPage | None = None
    ) -> Step | None:
        """Returns one more step if the answer was only a frame around the page."""
        old = self._pages.get(url_key(url), url)
        new, is_changed = await self._taken(old, outcome, known)
        if is_changed and new.forwards_to and url_key(new.forwards_to) == new.key and new.forwards_to != url:
            self._frames[new.key] += 1
            if self._frames[new.key] < MAX_REDIRECTS:
                return Step(new.forwards_to)
            new, is_changed = changes.failed(old, FetchFailed("redirect_loop"), now_iso()), False
        if (new.failures and new.problem == "not_found") or new.status in GONE:
            self._count("pages/not_found")
        elif new.problem and (new.failures or is_changed):
            note_problem(self._count, new.url, new.problem, new.detail)
        if not new.failures and new.status not in GONE:
            self._count("pages/read" if is_changed else "pages/unchanged")
        if is_changed and old.parsed and not new.likely_post and (old.due or old.key in self._pages.sources):
            await self._mark_due(new, old.leads())
        await self.keep(new)
        return None

    async def keep(self, stored: StoredPage) -> None:
        self._pages.keep(stored)
        await self._store.save(stored)

    async def record_loss(self, gone: StoredPage) -> None:
        await self._before_change()
        value = " ".join(filter(None, [gone.url, gone.location if gone.moved and not gone.is_feed else None]))
        writer_for(self._repository).add_note(self._pages.home, Note(NoteKind.GONE, value))
        await self.keep(gone)

    async def _taken(
        self, old: StoredPage, outcome: Fetched | FetchFailed, known: StoredPage | None
    ) -> Taken:
        if isinstance(outcome, FetchFailed):
            return Taken(changes.failed(old, outcome, now_iso()))
        entry = self._pages.entries.get(old.key) if not old.parsed else None
        if new := changes.without_reading(old, outcome, is_listed=entry is not None):
            if old.is_feed and new.moved and new.location != old.location:
                writer_for(self._repository).add(self._pages.home, outcome)
                await self._before_change()
            return Taken(new)
        await self._before_change()
        taken_down = frozenset(
            key for key in self._pages.barred if may_hold(self._pages.home, key.partition("#")[0])
        )
        linked = old.leads().pages if old.key == self._pages.key else {}
        posts = frozenset(key for key, url in linked.items() if self.is_post(self._pages.get(key, url)))
        context = Context(
            self._pages.home, self.is_post(old), entry.title if entry else None, taken_down, posts
        )
        try:
            return await self._workers.call(
                PAGE_SECONDS, take_in, self._repository, outcome, old, context, known
            )
        except WorkerFailed as error:
            logger.info("%s", printable_lines(str(error)))
            return Taken(changes.failed(old, FetchFailed("reader_crashed"), now_iso()))

    async def _mark_due(self, source: StoredPage, before: Leads) -> None:
        """Stored before the source's new ETag, so that a crawl that dies here misses nothing."""
        pages, after = self._pages, source.leads()

        def is_doubted(key: str, url: str) -> bool:
            if key in before.pages or key in pages.stored:
                return self.is_post(pages.get(key, url)) or (key in pages.stored and source.kind != "html")
            # What a sitemap adds is left to the walk, which has a budget.
            return source.kind != "sitemap" and within(key, pages.key)

        doubted = {
            key: url for key, url in changes.announced(source.kind, before, after) if is_doubted(key, url)
        }
        doubted |= self._lists_behind(source, before, after)
        for key, url in doubted.items():
            if not pages.was_just_checked(page := pages.get(key, url)) and key not in pages.barred:
                await self.keep(replace(page, due=True))
        await self._store.flush()

    def _lists_behind(self, source: StoredPage, before: Leads, after: Leads) -> dict[str, str]:
        """Where to read back, if more posts may have appeared than the source has room for."""
        pages = self._pages
        listed = (pages.get(key, url) for key, url in after.pages.items() if key not in before.pages)
        new = [page for page in listed if not page.status or pages.was_just_checked(page)]
        if source.is_feed:
            if len(new) < max(1, len(after.pages) / 2):
                return {}
            older = [url for url in after.older if url_key(url) in pages.stored] or after.older[:1]
            return {pages.key: pages.home} | {url_key(url): url for url in older}
        if source.kind != "html" or not new:
            return {}
        linked = (pages.stored[key] for key in after.pages if key in pages.stored)
        return {each.key: each.url for each in linked if each.kind == "html" and not self.is_post(each)}
