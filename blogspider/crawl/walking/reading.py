"""How far a blog is read in one turn, and what its pages then add up to."""

from collections.abc import Iterable, Sequence
from typing import Self

from msgspec.structs import replace

from blogspider.crawl.conclusion import Findings
from blogspider.crawl.job import Mode, Task
from blogspider.crawl.pages import deletions, renames
from blogspider.crawl.pages.blog_pages import Freshness, Pages
from blogspider.crawl.pages.composing import StoredBlog, compose, count_posts
from blogspider.crawl.pages.fetching import Arrival, Fetcher, download_of
from blogspider.crawl.pages.stored_page import redirect_chain
from blogspider.crawl.plans import Plan, compute, query
from blogspider.crawl.storage import BlogNote
from blogspider.crawl.turn import Turn
from blogspider.crawl.walking.frontier import FIRST_WAVE
from blogspider.crawl.walking.walk import Walk
from blogspider.extract import may_hold
from blogspider.items import Item, items_of
from blogspider.model.blog_state import BlogState, Contents, KnownBlog, Retries, State
from blogspider.model.records import Blog
from blogspider.model.schedule import has_lasted
from blogspider.model.urls import url_key
from blogspider.repository import Note, NoteKind, scope_note
from blogspider.workers import BLOG_SECONDS

# How many posts a blog with no feed gets: in a first pass, and in each of its first turns in depth.
FEW_POSTS, POSTS_BETWEEN_PAUSES = 3, (1, 3, 7)
BARREN_PAGES = 300  # So many pages in a row without a post are a calendar, a catalogue or a trap.
TRIAL_PAGES = 2 * FIRST_WAVE  # A discovered site has to show a post within these.
MISSED_POSTS = 2  # A feed that lacks so many newer posts has stopped. One may be a standing page.


class Reading:
    def __init__(
        self, turn: Turn, task: Task, known: KnownBlog | None, state: BlogState, pages: Pages
    ) -> None:
        self.state = state
        self.contents = known.contents if known else Contents()
        self.pages = pages
        self._turn = turn
        self._task = task
        self._noted = known.state.scope if known and known.state.page_count else None
        self._was_behind = bool(known and known.state.is_behind)
        self._has_changed = False
        self._max_posts = state.max_posts or turn.run.limits.max_posts
        self._confirmed_posts = 0
        self._budget: str | None = None
        self._posts_in_doubt = 0
        self._composed: tuple[int, Blog] | None = None  # With the version of the pages.
        self._fetcher = Fetcher(turn, pages, self._begin)
        self.walk = Walk(self._fetcher, self._nested(), self._max_posts, self._given_feeds())

    @classmethod
    def load(cls, turn: Turn, task: Task, known: KnownBlog | None, state: BlogState) -> Plan[Self]:
        home = task.home
        assert home
        if known and known.state.state is State.REMOVED:  # The user wants it back, as it is today.
            turn.writes.append(BlogNote(home, Note(NoteKind.MOVED, home)))
        stored, ledger = yield from query(lambda storage: storage.open_blog(home, is_new=known is None))
        freshness = Freshness(turn.run.started, task.job.since, task.job.pages_since)
        pages = Pages(home, stored, ledger, freshness, state.sources)
        pages.respell(state.url)
        return cls(turn, task, known, state, pages)

    def enter(self, early: Sequence[Arrival]) -> Plan[None]:
        """`early` has the answers that came while it was not known whose they are."""
        hints, walk, state = self._task.hints, self.walk, self.state
        is_silent = any(feed.is_long_silent(self._turn.time) for feed in self.pages.source_feeds())
        ours = [a for a in early if may_hold(self.pages.home, url_key(a.url)) or a.url in hints.feeds]
        yield from self._fetcher.record([a for a in ours if url_key(a.url) not in self._fetcher.barred])
        feeds = [*hints.feeds, *filter(None, [self.contents.feed_url])]
        yield from walk.first_pass(feeds)
        if state.shallow:
            if is_silent or self.pages.key in state.sources:
                yield from walk.enter(feeds, thorough=is_silent)
            yield from walk.sample_posts(FEW_POSTS, hints.pages)
            yield from walk.read_unlisted_posts()
            return
        for number in POSTS_BETWEEN_PAUSES if state.partly_read else ():
            yield from walk.sample_posts(number, hints.pages)
            self._turn.pause()
        yield from walk.enter(feeds)

    def explore(self) -> Plan[None]:
        pages, walk, is_shallow = self.pages, self.walk, self.state.shallow
        if walk.home_and_feed.new_address:
            return
        if not (walk.home_and_feed.are_open or self._task.hints.pages):
            home = pages.get(pages.key, pages.home)
            is_believed = home.detail == "HTTP 410" or has_lasted(home.missing_since, self._turn.time)
            if not (home.problem == "not_found" and is_believed):
                return
            # The home page is gone for good, so see whether the posts are too.
            pages.freshness = pages.freshness._replace(pages_since=self._task.job.since)
        elif not is_shallow:
            yield from self._walk_links()
        yield from walk.revisit(lambda p: p.due or bool(p.parsed and not (p.is_written_off or is_shallow)))
        renamed: set[str] = set()
        if self.state.had_posts and (self._has_changed or self._was_behind):
            renamed = yield from renames.check_other_addresses(self._fetcher, (yield from self._compose()))
        self._posts_in_doubt = yield from deletions.settle_missing_pages(
            self._fetcher, walk.listed(), renamed
        )
        yield from walk.revisit(lambda page: page.due)

    def items(self, *, is_final: bool) -> Plan[list[Item]]:
        """Empty if there is nothing to tell."""
        job, pages, is_last = self._task.job, self.pages, is_final or self._turn.is_interrupted
        self.state = replace(
            self.state, page_count=sum(page.parsed is not None for page in pages.stored.values())
        )
        was_checked_in_full = is_final and bool(job.pages_since) and self.walk.home_and_feed.are_open
        is_behind = self._was_behind and (is_last or not self.contents.post_count)
        is_due = self._has_changed or was_checked_in_full or is_behind or job.mode is Mode.RECOMPOSE
        if not (is_due and self.state.page_count):
            return []
        self._begin()
        blog = yield from self._compose()
        _, loss = deletions.unread_posts(blog, pages, self._fetcher.barred, self._nested(), self.state)
        self.state = replace(self.state, url=blog.url, losing_since=loss.doubted_since(self._turn.time))
        is_believed = loss.is_believed(self._turn.time)
        self._posts_in_doubt += 0 if is_believed else loss.lost
        return items_of(blog, provisional=job.mode is Mode.RECOMPOSE or not is_last, deletes=is_believed)

    def findings(self) -> Findings:
        """At the end of the last turn, which also settles what a refresh will ask for."""
        pages, entrance = self.pages, self.walk.home_and_feed
        # A feed may have been written off since it was asked.
        entrance = entrance._replace(
            feeds=[[pages.get(x.key, x.url) for x in each] for each in entrance.feeds]
        )
        if entrance.are_open and not entrance.new_address:
            feeds_suffice = entrance.feeds_are_sound and not self._has_outrun_its_feeds()
            sources = entrance.sources(None if feeds_suffice else self.walk.lists())
            self.state = replace(
                self.state,
                sources=sources,
                min_interval=max((pages.get(key, "").min_interval() for key in sources), default=0),
                budget_reached=self._budget,
                partly_read=self.state.shallow,
                crawled_at=self._turn.time if self._task.job.pages_since else self.state.crawled_at,
            )
        elif self._task.hints.pages:
            self.state = replace(self.state, partly_read=False)
        self._note_scope()
        failures = [page.failures for page in pages.stored.values() if page.due and page.failures]
        waits = [page.wait for page in pages.stored.values() if self._fetcher.was_just_checked(page)]
        remark = (
            deletions.explanation(self._posts_in_doubt) if self._posts_in_doubt else entrance.home_trouble
        )
        return Findings(
            trouble=entrance.false_move or entrance.breakdown,
            was_read=(entrance.are_open or bool(self._task.hints.pages)) and not entrance.new_address,
            remark=remark,
            feed_remark=str(entrance.feed_trouble) if entrance.feed_trouble else None,
            retries=Retries(len(failures), min(failures, default=0), max(waits, default=0)),
            barred=[page.url for page in pages.stored.values() if page.problem == "robots"],
            budget=self._budget,
        )

    def _walk_links(self) -> Plan[None]:
        walk, frontier, turn, pages = self.walk, self.walk.frontier, self._turn, self.pages
        yield from walk.read_feed_archives()
        if self.state.partly_read and self._has_changed and len(pages.entries) > self.contents.post_count:
            turn.pause()
        walk.open_links(self._task.hints.pages)
        if self.state.depth and not self.contents.post_count:
            while frontier.requests < TRIAL_PAGES and (wave := frontier.next_wave()):
                yield from walk.visit(wave)
            if not (yield from self._has_new_posts()):
                return
        if turn.sitemaps is None:  # They come with any answer from the host.
            yield from self._fetcher.download([download_of(pages.get(pages.key, pages.home), turn.time)])
        yield from walk.open_sitemaps(turn.sitemaps or [])
        while not self._budget and (wave := frontier.next_wave()):
            yield from walk.visit(wave)
            if self._task.seconds + turn.seconds > turn.run.limits.max_hours * 3600:
                self._budget = "time"
            elif frontier.pages_since_a_post >= BARREN_PAGES:
                self._budget = None if (yield from self._has_new_posts()) else "barren"
                frontier.pages_since_a_post = 0
        self._budget = (
            self._budget or frontier.exhausted_budget or ("posts" if self.state.not_before else None)
        )

    def _compose(self) -> Plan[Blog]:
        self._limit_entries()
        if self._composed is None or self._composed[0] != self.pages.version:
            blog = yield from compute(BLOG_SECONDS, compose, self._stored_blog(self.pages.stored))
            self._composed = self.pages.version, blog
        return self._composed[1]

    def _given_feeds(self) -> list[str]:
        ends = (page for key in self.state.seeds for page in redirect_chain(key, self.pages.stored))
        return [*self._task.hints.feeds, *(page.url for page in ends if page.is_feed and not page.target)]

    def _has_outrun_its_feeds(self) -> bool:
        """Whether the home page links to posts of a later day than the feeds' newest."""
        pages, home = self.pages, self.walk.home_and_feed.home
        if not (home and (linked := home[-1].leads().pages.keys() - pages.entries.keys())):
            return False
        if self._composed:
            dates = [post.published for post in self._composed[1].posts if post.key in linked]
        else:
            indexed = (pages.ledger.posts.get(pages.ledger.id_of(key)) for key in linked)
            dates = [post.published for post in indexed if post]
        newest = max((entry.published or entry.updated or "" for entry in pages.entries.values()), default="")
        return bool(newest) and sum(date[:10] > newest[:10] for date in dates if date) >= MISSED_POSTS

    def _has_new_posts(self) -> Plan[bool]:
        """Ask the extractor, which sees more in all of the pages together than in each alone."""
        found = yield from compute(BLOG_SECONDS, count_posts, self._stored_blog(self.pages.visited))
        grown, self._confirmed_posts = found > self._confirmed_posts, found
        self.walk.frontier.posts = max(self.walk.frontier.posts, found - len(self.pages.entries))
        return grown

    def _limit_entries(self) -> None:
        """A feed can hold more posts than the budget. The cut-off is set once, so new posts evict none."""
        if not self.state.had_posts or self.state.not_before:
            dated = (entry.published or entry.updated for entry in self.pages.entries.values())
            dates = sorted(filter(None, dated), reverse=True)
            cut_off = dates[self._max_posts - 1] if len(dates) > self._max_posts else None
            self.state = replace(
                self.state, not_before=cut_off and min(cut_off, self.state.not_before or cut_off)
            )
            self._note_scope()

    def _nested(self) -> list[str]:
        """When example.com/blog moves to example.com, its posts may stay where they are."""
        leaving = url_key(self.state.moving_from or "")
        return [key for key in self._turn.run.exclusions.blogs_inside(self.pages.key) if key != leaving]

    def _stored_blog(self, keys: Iterable[str]) -> StoredBlog:
        stored = [self.pages.stored[key] for key in keys if key in self.pages.stored]
        return StoredBlog(
            self.pages.home, stored, self._nested(), self._fetcher.barred, self.state.not_before
        )

    def _begin(self) -> None:
        """Stored before any page changes: if the crawl dies, the next refresh finishes this blog."""
        if not self._has_changed:
            self._has_changed, self.state = True, self.state.begun(self._turn.now)
            self._note_scope()
            self._turn.writes.append(self.state)

    def _note_scope(self) -> None:
        if (self._has_changed or self.state.page_count) and self.state.scope != self._noted:
            self._noted = self.state.scope
            self._turn.writes.append(BlogNote(self.state.url, scope_note(self._noted)))
