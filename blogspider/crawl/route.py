"""Where a visit leads: to a blog's home, to its new address, or nowhere."""

from collections.abc import AsyncIterator
from datetime import UTC, datetime

from msgspec.structs import replace

from blogspider.crawl.limits import Options
from blogspider.crawl.locating import moves
from blogspider.crawl.locating.landings import Landings
from blogspider.crawl.locating.locate import Location, custom_domain, locate
from blogspider.crawl.open_blog import OpenBlog, state_for
from blogspider.crawl.pages import changes
from blogspider.crawl.pages.recorder import Tally, note_problem
from blogspider.crawl.pages.stored_page import get_pages
from blogspider.crawl.queue.seeding import visit_to, visits_for_list
from blogspider.crawl.queue.visit import Outcome, Visit
from blogspider.crawl.queue.visit_queue import VisitQueue
from blogspider.crawl.steps import Reply, Running, Step
from blogspider.crawl.storage import Storage
from blogspider.extract import may_hold
from blogspider.index import blogs
from blogspider.index.lookup import enclosing_keys
from blogspider.items import Item
from blogspider.model.blog_state import Contents, KnownBlog, State
from blogspider.model.problems import FetchFailed, Trouble
from blogspider.model.records import Fetched
from blogspider.model.urls import site_of, url_key
from blogspider.workers import ProcessPool


class Route:
    def __init__(
        self,
        visit: Visit,
        queue: VisitQueue,
        storage: Storage,
        workers: ProcessPool,
        options: Options,
        count: Tally,
    ) -> None:
        self.in_hand: dict[str, tuple[Step, Reply]] = {}  # Answers that came before the blog was opened.
        self.blog: OpenBlog | None = None
        self._visit = visit
        self._queue = queue
        self._storage = storage
        self._workers = workers
        self._options = options
        self._count = count
        self._landings = Landings(workers, discovered=visit.depth > 0)
        self._outcome: Outcome | None = None
        self._follow_ups: list[Visit] = []
        self._must_publish, visit.has_more = visit.has_more, False

    async def steps(self) -> AsyncIterator[list[Step]]:
        visit = self._visit
        if self._is_removed(visit.home or visit.url):
            return
        known = await self._known(visit.home or visit.url)
        if visit.home is None:
            finding = Running(locate(self._landings, [visit.url, *visit.fallbacks], self._options.share.owns))
            for steps in finding:
                yield steps
            if not await self._arrive(finding.result, known):
                return
            if url_key(visit.home or "") != url_key(visit.url):
                known = await self._known(visit.home or "")
            if (
                visit.is_discovered
                and known
                and known.state.page_count
                and known.state.state is not State.CRAWLING
            ):
                await self._storage.indices.add(
                    blogs.saving(replace(known.state, seeds=sorted({*known.state.seeds, *visit.seed_keys})))
                )
                self._outcome = Outcome("repeat", known.state.url)
        elif known and visit.is_settled and not self._must_publish:
            async for steps in self._ask_sources(known):
                yield steps
        if self._outcome is None:
            async for steps in self._read(known):
                yield steps

    async def record(self, step: Step, reply: Reply) -> Step | None:
        if step.follow != "same page":
            await self._landings.record(step, reply)
        elif self.blog is None:
            self.in_hand[step.key] = (step, reply)
        else:
            return await self.blog.recorder.record(step.url, reply.outcome)
        return None

    def may_pause_before(self, step: Step) -> bool:
        return self.blog is not None and step.follow == "same page"

    def addresses_waiting(self) -> int:
        return self.blog.walk.frontier.waiting if self.blog else 0

    async def items(self, *, is_final: bool, is_last: bool = False) -> list[Item]:
        if self.blog is None or self._is_removed(self.blog.pages.home):
            return []
        return await self.blog.items(is_final=is_final, is_last=is_last, forced=self._must_publish)

    async def close(self, *, published: bool, next_step: Step | None) -> list[Visit]:
        """Store where the visit stands, and return the visits to request now, itself included."""
        visit, blog = self._visit, self.blog
        if blog and not self._outcome:
            had_posts, is_new = blog.contents.post_count > 0, not blog.state.had_posts
            next_step = next_step or (Step(blog.pages.home) if visit.has_more else None)
            visit.has_more |= self._must_publish and not published and next_step is not None
            self._outcome = await blog.close(published=published, is_final=next_step is None)
            visit.posts, visit.is_settled = blog.contents.post_count, False
            if visit.posts and not had_posts:
                await self._tell_outer_blogs(blog.pages.key)
            is_moving = self._outcome and visit.posts and blog.state.moving_from
            if is_moving and await moves.complete(
                self._storage, blog.state, visit.posts, carry_verdict=is_new
            ):
                self._count("blogs/moved")
        await self._storage.indices.flush()  # What the queue says next vouches for all of this.
        if self._outcome:
            return self._follow_ups + self._queue.finish(visit, self._outcome)
        visit.turn, visit.first = visit.turn + 1, next_step
        self._queue.save(visit)
        return [*self._follow_ups, visit]

    async def give_up(self, failure: FetchFailed) -> None:
        """After a fault of our own, which must not end the crawl of the other blogs."""
        url = self._visit.home or self._visit.url
        self._storage.ledgers.forget(url_key(url))
        await self._fail(Trouble(f"The site {url}", failure), url, await self._known(url))

    async def _read(self, known: KnownBlog | None) -> AsyncIterator[list[Step]]:
        visit, storage = self._visit, self._storage
        self.blog = blog = await OpenBlog.load(
            visit, known, storage, self._workers, self._options, self._count
        )
        for url, outcome, read in self._landings.answers():
            is_ours = may_hold(blog.pages.home, url_key(url)) or url in visit.feeds
            if is_ours and url_key(url) not in blog.pages.barred:
                await blog.recorder.record(url, outcome, read)
        self._landings.replies.clear()
        async for steps in blog.enter():
            yield steps
        front = blog.walk.home_and_feed.home[-1].page() if blog.walk.home_and_feed.home else None
        if target := blog.walk.home_and_feed.new_address or (front and custom_domain(front)):
            sample = await storage.indices.ask(moves.sample_posts, blog.pages.key)
            checking = Running(moves.new_home(self._landings, blog.pages.home, target, sample))
            for steps in checking:
                yield steps
            if checking.result:
                async for steps in self._follow_move(blog, checking.result):
                    yield steps
                return
        async for steps in blog.explore():
            yield steps

    async def _follow_move(self, old: OpenBlog, new_home: str) -> AsyncIterator[list[Step]]:
        """The old posts stay until the new address has been read."""
        visit, self.blog = self._visit, None
        self._storage.ledgers.forget(old.pages.key)
        visit.moving_from, visit.is_seed = old.state.url, old.state.depth == 0
        visit.pages_since, visit.shallow, visit.sitemaps = visit.since, False, None
        visit.pages, visit.feeds, visit.seed_keys = [], [], old.state.seeds
        # Until then the old address is not due, and if the new one is never read it is tried again.
        trouble = Trouble(
            "The home page", FetchFailed("redirects_away", f"to {new_home[:200]}, its new address")
        )
        await self._storage.indices.add(
            blogs.saving(old.state.failed(datetime.now(UTC), old.contents, trouble))
        )
        await moves.carry_takedowns(self._storage, old.state.url, new_home)
        if await self._settle_on(new_home):
            self._queue.save(visit)
            async for steps in self._read(await self._known(new_home)):
                yield steps

    async def _arrive(self, found: Location | Trouble, known: KnownBlog | None) -> bool:
        """Whether there is a blog for this visit to read."""
        visit, key = self._visit, url_key(self._visit.url)
        is_elsewhere = isinstance(found, Trouble) or url_key(found.home) != key
        if is_elsewhere and known and known.state.page_count:
            return await self._settle_on(known.state.url)  # Whether it has moved is for its crawl to find.
        if isinstance(found, Location) and visit.is_refresh and found.landed.kind == "html":
            found = _unless_diverted(found, visit)
        if isinstance(found, Trouble):
            note_problem(self._count, visit.url, found.failure.reason, found.failure.detail)
            await self._fail(found, visit.url, known)
            return False
        if visit.is_seed and found.landed.kind not in ("html", "feed") and await self._read_list(found):
            await self._storage.indices.add(blogs.forgetting(key))  # It may have failed before.
            return False
        if is_elsewhere and found.moved:  # So that `status` can tell where it went.
            await self._storage.indices.add(
                blogs.saving(state_for(visit, visit.url, known).moved(found.home))
            )
        elif is_elsewhere and known:  # An earlier failure was filed under the address itself.
            await self._storage.indices.add(blogs.forgetting(key))
        is_home = url_key(found.page or found.home) == url_key(found.home)
        visit.pages, visit.feeds = [] if is_home else [found.page or ""], [found.feed] if found.feed else []
        visit.seed_keys = [key] if is_elsewhere and is_home else []
        return await self._settle_on(found.home)

    async def _read_list(self, found: Location) -> bool:
        answer = self._landings.replies[found.landed.url][0].outcome
        assert isinstance(answer, Fetched)
        if listed := await visits_for_list(self._workers, answer, self._visit):
            self._follow_ups, self._outcome = self._queue.add(listed), Outcome("list", self._visit.url)
        return bool(listed)

    async def _settle_on(self, home: str) -> bool:
        visit = self._visit
        if self._is_removed(home):
            return False
        if not self._options.share.owns(home):
            known = await self._known(home)
            if visit.moving_from or (visit.is_seed and not known):
                # So that its own worker's next refresh takes it too.
                await self._storage.indices.add(
                    blogs.saving(state_for(visit, home, known).begun(datetime.now(UTC)))
                )
            self._queue.add(
                [replace(visit, id="", url=home, fallbacks=[], home=None, first=None, turn=0, given=[])]
            )
            self._outcome = Outcome("elsewhere", home)
        elif not self._queue.claim(visit, home):
            self._outcome = Outcome("repeat", home)
        return self._outcome is None

    async def _ask_sources(self, known: KnownBlog) -> AsyncIterator[list[Step]]:
        """Ask the feed, or else the home page and the sitemaps. Most checks end here, with one 304."""
        state, storage = known.state, self._storage
        sources = await storage.indices.ask(get_pages, [(state.key, key) for key in state.sources])
        if not sources or len(sources) < len(state.sources):
            return
        for stored in sources.values():
            if stored.key not in self.in_hand:
                yield [Step(stored.url, stored.validators(), is_sitemap=stored.kind == "sitemap")]
            answer = self.in_hand[stored.key][1].outcome
            if isinstance(answer, FetchFailed):
                if stored.parsed or answer.reason != stored.problem:
                    return
                continue  # It never worked.
            same = changes.without_reading(stored, answer, is_listed=False)
            if same is None or same.failures or same.location != stored.location:
                return
            if same.validators() != stored.validators():  # A new deployment often changes only the ETag.
                await storage.pages.save(same)
        checked = replace(state.checked(datetime.now(UTC), known.contents), problem=state.problem)
        await storage.indices.add(blogs.saving(checked))
        self._outcome = Outcome("unchanged", state.url, known.contents.post_count)

    async def _tell_outer_blogs(self, key: str) -> None:
        """A blog at example.com may have indexed the posts of example.com/blog as its own."""
        for outer in enclosing_keys(key)[1:]:
            if (owner := self._queue.owner_of(outer)) and not owner.outcome:
                owner.has_more = True
            elif (
                (known := await self._known(outer))
                and known.contents.post_count
                and self._options.share.owns(outer)
            ):
                again = replace(
                    visit_to(known.state), id=f"{outer} without {key}", has_more=True, is_aside=True
                )
                self._follow_ups += self._queue.add([again])

    async def _fail(self, trouble: Trouble, url: str, known: KnownBlog | None) -> None:
        state = replace(state_for(self._visit, url, known), fallbacks=self._visit.fallbacks)
        state = state.failed(datetime.now(UTC), known.contents if known else Contents(), trouble)
        await self._storage.indices.add(blogs.saving(state))
        self.blog = None
        self._outcome = Outcome(
            "closed" if state.state is State.CLOSED else "failed", state.url, problem=str(trouble)
        )

    def _is_removed(self, url: str) -> bool:
        if self._storage.removals.covers(url_key(url)):
            self._outcome = Outcome("removed", url)
        return self._storage.removals.covers(url_key(url))

    async def _known(self, url: str) -> KnownBlog | None:
        return await self._storage.indices.ask(blogs.read_blog, url_key(url))


def _unless_diverted(found: Location, visit: Visit) -> Location | Trouble:
    """With no posts to compare and no user at hand, another site may be anyone's, such as a hotel's."""
    if site_of(found.home) in map(site_of, [visit.url, *visit.fallbacks]):
        return found
    where = f"to {found.home[:200]}; if that is the blog, `blogspider run` it"
    return Trouble(f"The address {visit.url}", FetchFailed("redirects_away", where))
