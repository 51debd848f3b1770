"""Getting a blog's pages: from storage while they are fresh, or else downloaded, read and stored."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.blog_pages import Pages
from blogspider.crawl.pages.parsing import Context, PageUpdate, take_in
from blogspider.crawl.pages.stored_page import Chain, StoredPage
from blogspider.crawl.plans import Compute, Download, Plan
from blogspider.crawl.storage import BlogNote, Redirect
from blogspider.crawl.turn import Turn, TurnOver
from blogspider.extract import Leads, may_hold
from blogspider.model.answers import GONE, MAX_REDIRECTS
from blogspider.model.problems import WALLS, FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key, within
from blogspider.repository import Note, NoteKind
from blogspider.workers import PAGE_SECONDS, WorkerFailed

FEWEST_DROPPED = 3  # Posts, for a home page to count as redone.


class Arrival(NamedTuple):
    url: str
    outcome: Fetched | FetchFailed
    read: StoredPage | None = None  # What was already made of it.


def download_of(stored: StoredPage, now: str, *, is_sitemap: bool = False) -> Download:
    return Download(stored.url, stored.validators(now), is_sitemap=is_sitemap or stored.kind == "sitemap")


class Fetcher:
    def __init__(self, turn: Turn, pages: Pages, before_change: Callable[[], None]) -> None:
        self.turn = turn
        self.pages = pages
        self._before_change = before_change
        self._frames: Counter[str] = Counter()

    @property
    def barred(self) -> frozenset[str]:
        """The keys of what the user has removed, which may grow at any time."""
        return self.turn.run.exclusions.barred

    def was_just_checked(self, stored: StoredPage) -> bool:
        started = self.pages.freshness.started
        # A later date than now was written by a clock that was ahead.
        return started <= stored.checked_at <= max(self.turn.time, started)

    def fetch(
        self, urls: Iterable[str], *, as_source: bool = False, is_sitemap: bool = False
    ) -> Plan[list[StoredPage]]:
        """The pages at these addresses. A failure keeps what was stored."""
        pages = {page.key: page for page in map(self.pages.at, urls)}
        self.pages.visited.update(pages)
        stale = [p for p in pages.values() if not self._is_fresh(p, as_source or p.key in self.pages.sources)]
        yield from self.download([download_of(p, self.turn.time, is_sitemap=is_sitemap) for p in stale])
        return [self.pages.get(key, page.url) for key, page in pages.items()]

    def check(self, pages: Sequence[StoredPage]) -> Plan[list[StoredPage]]:
        """These pages as they are in this run, however fresh they seemed."""
        since = self.pages.freshness.sources_since
        stale = [p for p in pages if p.checked_at < since and p.key not in self.barred]
        yield from self.download([download_of(page, self.turn.time) for page in stale])
        return [self.pages.get(page.key, page.url) for page in pages]

    def reach(
        self,
        url: str,
        may_enter: Callable[[str], bool] = lambda key: True,
        *,
        as_source: bool = True,
        is_sitemap: bool = False,
        is_guess: bool = False,
    ) -> Plan[Chain]:
        """The page at `url`, and those that it leads on to. A guess that is refused is not retried."""
        chain: Chain = []
        while len(chain) < MAX_REDIRECTS:
            chain += yield from self.fetch([url], as_source=as_source, is_sitemap=is_sitemap)
            target = chain[-1].target
            if target is None or not may_enter(url_key(target)) or url_key(target) == chain[-1].key:
                break
            url = target
        if is_guess and (last := chain[-1]).due and last.problem in WALLS and not last.parsed:
            chain[-1] = replace(last, due=False)
            self._keep(chain[-1])
        return chain

    def download(self, downloads: Sequence[Download]) -> Plan[None]:
        width = self.turn.run.width
        for start in range(0, len(downloads), width):
            yield from self.turn.request(batch := downloads[start : start + width])
            replies = [(each, self.turn.take(each)) for each in batch]
            yield from self.record([Arrival(each.url, reply.outcome) for each, reply in replies if reply])
            if unanswered := [each for each, reply in replies if reply is None]:
                raise TurnOver(unanswered[0])

    def record(self, arrivals: Sequence[Arrival]) -> Plan[None]:
        olds = [self.pages.at(arrival.url) for arrival in arrivals]
        updates = [self._update(old, arrival) for old, arrival in zip(olds, arrivals, strict=True)]
        readings = [each for each in updates if isinstance(each, Compute)]
        results = iter((yield readings) if readings else ())
        framed = []
        for old, arrival, planned in zip(olds, arrivals, updates, strict=True):
            update = next(results) if isinstance(planned, Compute) else planned
            if isinstance(update, WorkerFailed):
                update = self._failed(old, FetchFailed("reader_crashed"))
            inner = update.page.forwards_to
            if update.is_changed and inner and url_key(inner) == old.key and inner != arrival.url:
                self._frames[old.key] += 1  # It was only a frame around the page.
                if self._frames[old.key] < MAX_REDIRECTS:
                    framed.append(Download(inner))
                    continue
                update = self._failed(old, FetchFailed("redirect_loop"))
            self._apply(old, *update)
        yield from self.download(framed)

    def record_loss(self, gone: StoredPage) -> None:
        self._before_change()
        value = " ".join(filter(None, [gone.url, gone.location if gone.moved and not gone.is_feed else None]))
        self.turn.writes.append(BlogNote(self.pages.home, Note(NoteKind.GONE, value)))
        self._keep(gone)

    def _is_fresh(self, stored: StoredPage, is_source: bool) -> bool:
        if stored.key in self.barred or self.was_just_checked(stored):
            return True
        started, sources_since, pages_since = self.pages.freshness
        since = sources_since if is_source else pages_since
        is_recent = stored.key in self.pages.stored and since <= stored.checked_at <= started
        return is_recent and not stored.due and not (is_source and stored.failures)

    def _update(self, old: StoredPage, arrival: Arrival) -> PageUpdate | Compute:
        pages, answer = self.pages, arrival.outcome
        if isinstance(answer, FetchFailed):
            return self._failed(old, answer)
        entry = pages.entries.get(old.key) if not old.parsed else None
        if new := changes.without_reading(old, answer, is_listed=entry is not None):
            if old.is_feed and new.moved and new.location != old.location:
                self._before_change()
                self.turn.writes.append(Redirect(pages.home, answer))
            return PageUpdate(new)
        self._before_change()
        taken_down = frozenset(key for key in self.barred if may_hold(pages.home, key.partition("#")[0]))
        posts = self._posts_on_home_page(old)
        context = Context(pages.home, pages.is_post(old), entry.title if entry else None, taken_down, posts)
        return Compute(PAGE_SECONDS, take_in, (self.turn.run.repository, answer, old, context, arrival.read))

    def _posts_on_home_page(self, stored: StoredPage) -> frozenset[str]:
        """Empty for any other page."""
        linked = stored.leads().pages if stored.key == self.pages.key else {}
        return frozenset(key for key, url in linked.items() if self.pages.is_post(self.pages.get(key, url)))

    def _failed(self, old: StoredPage, failure: FetchFailed) -> PageUpdate:
        return PageUpdate(changes.failed(old, failure, self.turn.time))

    def _apply(self, old: StoredPage, new: StoredPage, is_changed: bool) -> None:
        if (new.failures and new.problem == "not_found") or new.status in GONE:
            self.turn.run.count("pages/not_found")
        elif new.problem and (new.failures or is_changed):
            self.turn.note_problem(new.url, new.problem, new.detail)
        if not new.failures and new.status not in GONE:
            self.turn.run.count("pages/read" if is_changed else "pages/unchanged")
        if is_changed and old.parsed and not new.likely_post and self._tells_of_changes(old, new):
            self._mark_due(new, old.leads())
        self._keep(new)

    def _tells_of_changes(self, old: StoredPage, new: StoredPage) -> bool:
        """A home page is not compared while there is a feed, unless it has dropped most of its posts."""
        if old.due or old.key in self.pages.sources:
            return True
        posts = self._posts_on_home_page(old)
        return bool(posts) and len(posts - new.leads().pages.keys()) >= max(FEWEST_DROPPED, len(posts) / 2)

    def _keep(self, stored: StoredPage) -> None:
        """A post is saved at once, so a kill repeats few requests.

        A list waits for the commit: saved earlier, it would seem unchanged while its new posts were lost.
        """
        self.pages.put(stored)
        if stored.parsed and (not stored.likely_post or stored.key in (stored.blog, *self.pages.sources)):
            self.pages.held_back.add(stored.key)
        else:
            self.turn.writes.append(stored)

    def _mark_due(self, source: StoredPage, before: Leads) -> None:
        pages, after = self.pages, source.leads()

        def is_doubted(key: str, url: str) -> bool:
            if key in before.pages or key in pages.stored:
                return pages.is_post(pages.get(key, url)) or (key in pages.stored and source.kind != "html")
            # What a sitemap adds is left to the walk, which has a budget.
            return source.kind != "sitemap" and within(key, pages.key)

        doubted = {
            key: url for key, url in changes.announced(source.kind, before, after) if is_doubted(key, url)
        }
        for key, url in (doubted | self._older_lists(source, before, after)).items():
            if not self.was_just_checked(page := pages.get(key, url)) and key not in self.barred:
                self._keep(replace(page, due=True))

    def _older_lists(self, source: StoredPage, before: Leads, after: Leads) -> dict[str, str]:
        """The older pages of a list, if more posts may have appeared than the list has room for."""
        pages = self.pages
        listed = (pages.get(key, url) for key, url in after.pages.items() if key not in before.pages)
        new = [page for page in listed if not page.status or self.was_just_checked(page)]
        if source.is_feed:
            if len(new) < max(1, len(after.pages) / 2):
                return {}
            older = [url for url in after.older if url_key(url) in pages.stored] or after.older[:1]
            return {pages.key: pages.home} | {url_key(url): url for url in older}
        if source.kind != "html" or not new:
            return {}
        linked = (pages.stored[key] for key in after.pages if key in pages.stored)
        return {each.key: each.url for each in linked if each.kind == "html" and not pages.is_post(each)}
