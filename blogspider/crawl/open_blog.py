"""One blog while it has its turn: its state, its pages, and the order in which they are read."""

import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Self

from msgspec.structs import replace

from blogspider.crawl.limits import Limits, Options
from blogspider.crawl.pages import deletions
from blogspider.crawl.pages.blog_pages import Pages, Trust
from blogspider.crawl.pages.composing import Material, compose, count_posts
from blogspider.crawl.pages.recorder import Recorder, Tally, note_problem
from blogspider.crawl.queue.visit import Kind, Outcome, Visit
from blogspider.crawl.steps import Step
from blogspider.crawl.storage import Storage, scope_note
from blogspider.crawl.walking.frontier import FIRST_WAVE
from blogspider.crawl.walking.home_and_feed import gives_a_feed
from blogspider.crawl.walking.walk import Walk
from blogspider.index import blogs
from blogspider.index.ledger import Ledger
from blogspider.items import Item, items_of
from blogspider.model.blog_state import BlogState, Contents, KnownBlog, Retries, State, earliest
from blogspider.model.clock import iso, now_iso
from blogspider.model.records import Blog
from blogspider.model.schedule import has_lasted
from blogspider.model.urls import url_key, within
from blogspider.repository import NoteKind
from blogspider.repository.writer import writer_for
from blogspider.terminal import counted
from blogspider.workers import BLOG_SECONDS, ProcessPool

PAUSE: list[Step] = []  # In place of steps: there is something worth showing, so let the turn end here.
# Of a blog with no feed. One makes it searchable, and the scheduler then favours the blogs with the fewest.
FEW_POSTS, POSTS_BETWEEN_PAUSES = 3, (1, 3, 7)
BARREN_PAGES = 300  # So many pages in a row without a post are a calendar, a catalogue or a trap.
TRIAL_PAGES = 2 * FIRST_WAVE  # A discovered site has to show a post within these.


class OpenBlog:
    def __init__(
        self,
        visit: Visit,
        known: KnownBlog | None,
        pages: Pages,
        ledger: Ledger,
        storage: Storage,
        workers: ProcessPool,
        limits: Limits,
        count: Tally,
    ) -> None:
        self.state = state_for(visit, pages.home, known)
        self.contents = known.contents if known else Contents()
        self.pages = pages
        self.has_changed = False
        self.recorder = Recorder(
            pages, storage.pages, workers, storage.repository, count, ledger.has_post, self._begin
        )
        self._visit = visit
        self._ledger = ledger
        self._storage = storage
        self._workers = workers
        self._noted = known.state.scope if known and known.state.page_count else None
        self._was_unfinished = bool(known and known.state.state is State.CRAWLING)
        self._max_posts = visit.max_posts or limits.max_posts
        self._deadline = time.monotonic() + limits.max_hours * 3600 - visit.seconds
        self._confirmed_posts = 0
        self._budget: str | None = None
        self._held: str | None = None
        pages.sources = frozenset(self.state.sources)
        self.walk = Walk(
            pages, self._nested(), self._max_posts, lambda url: note_problem(count, url, "redirect_loop")
        )

    @classmethod
    async def load(
        cls,
        visit: Visit,
        known: KnownBlog | None,
        storage: Storage,
        workers: ProcessPool,
        options: Options,
        count: Tally,
    ) -> Self:
        assert visit.home
        if known and known.state.state is State.REMOVED:  # The user wants it back, as it is today.
            storage.note(visit.home, NoteKind.MOVED, visit.home)
        stored = await storage.pages.load(url_key(visit.home)) if known else {}
        barred = storage.removals.posts | storage.removals.blogs
        pages = Pages(visit.home, stored, Trust(options.started, visit.since, visit.pages_since), barred)
        if known:
            pages.respell(known.state.url)
        ledger = await storage.ledgers.open(visit.home, is_new=known is None)
        return cls(visit, known, pages, ledger, storage, workers, options.limits, count)

    async def enter(self) -> AsyncIterator[list[Step]]:
        feeds = [*self._visit.feeds, *filter(None, [self.contents.feed_url])]
        walk, state = self.walk, self.state
        for steps in walk.first_pass(feeds):
            yield steps
        for number in (FEW_POSTS,) if state.shallow else POSTS_BETWEEN_PAUSES if state.partly_read else ():
            for steps in walk.sample_posts(number, self._visit.pages):
                yield steps
            if not state.shallow:
                yield PAUSE
        if not state.shallow:
            for steps in walk.enter(feeds):
                yield steps

    async def explore(self) -> AsyncIterator[list[Step]]:
        pages, walk = self.pages, self.walk
        if walk.home_and_feed.new_address:
            return
        if not (walk.home_and_feed.are_open or self._visit.pages):
            home = pages.get(pages.key, pages.home)
            is_lost = home.problem == "not_found" and (
                home.detail == "HTTP 410" or has_lasted(home.missing_since, now_iso())
            )
            if not is_lost:
                return
            pages.trust = pages.trust._replace(pages_since=pages.trust.sources_since)  # The posts may be too.
        elif not self.state.shallow:
            async for steps in self._walk_links():
                yield steps
        for steps in walk.revisit(
            lambda page: page.due or bool(page.parsed and not (page.is_written_off or self.state.shallow))
        ):
            yield steps
        async for steps in self._settle_losses():
            yield steps

    async def items(self, *, is_final: bool, is_last: bool, forced: bool) -> list[Item]:
        """Empty if there is nothing to tell. `is_last`: the crawl is closing before the blog is read."""
        is_checked = is_final and bool(self._visit.pages_since) and self.walk.home_and_feed.are_open
        is_behind = self._was_unfinished and (is_final or is_last or not self.contents.post_count)
        if not (forced or self.has_changed or is_checked or is_behind) or not any(
            p.parsed for p in self.pages.stored.values()
        ):
            return []
        await self._begin()
        self._limit_entries()
        blog = await self._workers.call(BLOG_SECONDS, compose, self._material(list(self.pages.stored)))
        self.state = replace(self.state, url=blog.url)
        return items_of(
            blog,
            provisional=self._visit.is_aside or not (is_final or is_last),
            deletes=self._may_delete(blog),
        )

    async def close(self, *, published: bool, is_final: bool) -> Outcome | None:
        storage, pages = self._storage, self.pages
        if published:
            self.contents = await storage.ledgers.settle(self._ledger)
        else:
            storage.ledgers.release(self._ledger)
        if self.contents.post_count:
            storage.nested.add(pages.key)
        self.state = replace(
            self.state, page_count=sum(page.parsed is not None for page in pages.stored.values())
        )
        outcome = self._conclude() if is_final else None
        if is_final or published:
            await self._save()
        if not is_final:
            storage.pages.put_aside(pages.key, pages.stored)
        elif self.contents.post_count and self.state.is_closed_for_good(now_iso()):
            await storage.discard(self.state.emptied(), self.state.url)
        return outcome

    async def _walk_links(self) -> AsyncIterator[list[Step]]:
        walk, frontier, visit = self.walk, self.walk.frontier, self._visit
        for steps in walk.read_feed_archive():
            yield steps
        if self.state.partly_read and self._has_read_older_entries():
            yield PAUSE
        walk.open_links(visit.pages)
        if self.state.depth and not self.contents.post_count:
            while frontier.requests < TRIAL_PAGES and (wave := frontier.next_wave()):
                for steps in walk.visit(wave):
                    yield steps
            if not await self._has_new_posts():
                return
        if visit.sitemaps is None:  # They come with any answer from the host.
            yield [Step(self.pages.home, self.pages.get(self.pages.key, "").validators())]
        for steps in walk.open_sitemaps(visit.sitemaps or []):
            yield steps
        while not self._budget and (wave := frontier.next_wave()):
            for steps in walk.visit(wave):
                yield steps
            if time.monotonic() > self._deadline:
                self._budget = "time"
            elif frontier.pages_since_a_post >= BARREN_PAGES:
                self._budget = None if await self._has_new_posts() else "barren"
                frontier.pages_since_a_post = 0
        self._budget = (
            self._budget or frontier.exhausted_budget or ("posts" if self.state.not_before else None)
        )

    def _has_read_older_entries(self) -> bool:
        return self.has_changed and len(self.pages.entries) > self.contents.post_count

    async def _has_new_posts(self) -> bool:
        """Ask the extractor, which sees more in all of the pages together than in each alone."""
        found = await self._workers.call(BLOG_SECONDS, count_posts, self._material(list(self.pages.visited)))
        grown, self._confirmed_posts = found > self._confirmed_posts, found
        self.walk.frontier.posts = max(self.walk.frontier.posts, found - len(self.pages.entries))
        return grown

    async def _settle_losses(self) -> AsyncIterator[list[Step]]:
        home_and_feed = self.walk.home_and_feed
        listed = {
            key
            for page in [*home_and_feed.feed, *home_and_feed.home, *self.walk.sitemaps]
            for key in page.leads().pages
        }
        losses = deletions.Losses(self.pages, self.recorder.is_post, listed)
        for steps in losses.check_others():
            yield steps
        gone, held = losses.decide(now_iso())
        for page in gone:
            await self.recorder.record_loss(page)
        if held:
            self._held = f"{counted(held, 'post')} went missing at once. That is believed after two weeks."
        for steps in self.walk.revisit(lambda page: page.due):
            yield steps

    def _may_delete(self, blog: Blog) -> bool:
        """The rule on losses again, for posts whose pages are in order but no longer read as posts."""
        stored, nested = self.pages.stored, self._nested()
        explained = [key for post in blog.posts for key in (post.key, *post.aliases)]
        explained += [key for key, page in stored.items() if page.gone] + list(self.pages.barred)
        explained += [
            key for key in (*stored, *self.pages.entries) if any(within(key, inner) for inner in nested)
        ]
        lost = len(self._ledger.ids_other_than("posts", explained))
        kept = len(self._ledger.documents["posts"]) - lost
        is_doubtful = self.state.had_posts and deletions.looks_like_an_outage(lost, kept, still_listed=False)
        now = datetime.now(UTC)
        self.state = replace(
            self.state, losing_since=earliest(self.state.losing_since, now) if is_doubtful else None
        )
        if is_doubtful and not has_lasted(self.state.losing_since, iso(now)):
            self._held = f"{counted(lost, 'post')} no longer read as posts. That is believed after two weeks."
            return False
        return True

    def _limit_entries(self) -> None:
        """A feed can hold more posts than the budget. The line is drawn once, so new ones push out none."""
        if not self.state.had_posts or self.state.not_before:
            dates = sorted(
                filter(None, (e.published or e.updated for e in self.pages.entries.values())), reverse=True
            )
            line = dates[self._max_posts - 1] if len(dates) > self._max_posts else None
            self.state = replace(self.state, not_before=line and min(line, self.state.not_before or line))

    def _conclude(self) -> Outcome:
        now, contents = datetime.now(UTC), self.contents
        home_and_feed = self.walk.home_and_feed._replace(
            feed=[self.pages.get(hop.key, hop.url) for hop in self.walk.home_and_feed.feed]
        )
        due = [page for page in self.pages.stored.values() if page.due and page.failures]
        if home_and_feed.are_open and not home_and_feed.new_address:
            self.state = replace(
                self.state,
                sources=home_and_feed.sources([] if gives_a_feed(home_and_feed.feed) else self.walk.lists()),
                budget_reached=self._budget,
                partly_read=self.state.shallow,
                crawled_at=iso(now) if self._visit.pages_since else self.state.crawled_at,
            )
        elif self._visit.pages:
            self.state = replace(self.state, partly_read=False)
        if trouble := home_and_feed.false_move or home_and_feed.breakdown:
            self.state = self.state.failed(now, contents, trouble)
            has_answered = contents.post_count and trouble.failure.reason in ("notice", "redirects_away")
            if not (home_and_feed.are_open or self._visit.pages or has_answered) or home_and_feed.new_address:
                kind: Kind = "closed" if self.state.state is State.CLOSED else "failed"
                return Outcome(kind, self.state.url, problem=str(trouble))
        else:
            waits = (page.wait for page in self.pages.stored.values() if self.pages.was_just_checked(page))
            retries = Retries(
                len(due), min((page.failures for page in due), default=0), max(waits, default=0)
            )
            lesser = self._held or home_and_feed.home_trouble or home_and_feed.feed_trouble
            self.state = replace(
                self.state.checked(now, contents, retries), problem=str(lesser) if lesser else None
            )
        if not contents.post_count:
            self.state = replace(self.state, problem=self._why_empty())
        # A feed that never worked is for `status` to mention: the pages keep the blog fresh without it.
        is_noteworthy = trouble or self._held or home_and_feed.home_trouble or not contents.post_count
        problem = self.state.problem if is_noteworthy else None
        kind = "blog" if contents.post_count else "empty"
        return Outcome(
            kind, self.state.url, contents.post_count, problem, self._budget, len(due), self.state.next_check
        )

    def _why_empty(self) -> str:
        reason = self.contents.not_a_blog or f"No posts were found (pages read: {self.state.page_count:,})."
        barred = [stored.url for stored in self.pages.stored.values() if stored.problem == "robots"]
        others = f" and {len(barred) - 1:,} more" if len(barred) > 1 else ""
        return f"{reason} robots.txt closes {barred[0]}{others} to crawlers." if barred else reason

    def _nested(self) -> list[str]:
        """When example.com/blog moves to example.com, its posts may stay where they are."""
        leaving = url_key(self.state.moving_from or "")
        return [key for key in self._storage.nested.inside(self.pages.key) if key != leaving]

    def _material(self, keys: list[str]) -> Material:
        stored = [self.pages.stored[key] for key in keys if key in self.pages.stored]
        taken_down = frozenset(self._storage.removals.posts | self._storage.removals.blogs)
        return Material(self.pages.home, stored, self._nested(), taken_down, self.state.not_before)

    async def _begin(self) -> None:
        """Stored before any page changes: if the crawl dies, the next refresh finishes this blog."""
        if not self.has_changed:
            self.has_changed, self.state = True, self.state.begun(datetime.now(UTC))
            await self._save()

    async def _save(self) -> None:
        if (self.has_changed or self.state.page_count) and self.state.scope != self._noted:
            self._noted = self.state.scope
            writer_for(self._storage.repository).add_note(self.state.url, scope_note(self._noted))
        await self._storage.indices.add(blogs.saving(self.state))


def state_for(visit: Visit, home: str, known: KnownBlog | None) -> BlogState:
    """What was known, widened by what this visit asks for."""
    depth = 0 if visit.is_seed else max(1, visit.depth)
    state = known.state if known else BlogState(url=home, depth=depth)
    return replace(
        state,
        depth=min(state.depth, depth),
        shallow=visit.shallow and (state.shallow or not state.page_count),
        max_posts=visit.max_posts,
        private=sorted({*state.private, *visit.private}),
        seeds=sorted({*state.seeds, *visit.seed_keys} - {state.key}),
        moving_from=visit.moving_from or state.moving_from,
        moved_to=None,
        unverified=[] if visit.given and visit.turn else state.unverified,
    )
