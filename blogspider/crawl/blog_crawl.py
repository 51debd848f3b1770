"""One turn at one blog. It takes the time and the answers, and returns requests and writes."""

import traceback
from datetime import datetime
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl import conclusion
from blogspider.crawl.commit import CommitItem, Receipt
from blogspider.crawl.job import Hints, Job, Mode, Outcome, Task
from blogspider.crawl.locating import moves
from blogspider.crawl.locating.locate import Location, custom_domain, locate, unless_diverted
from blogspider.crawl.locating.probe import Probe
from blogspider.crawl.pages.polling import poll_sources
from blogspider.crawl.plans import Commit, Download, Plan, Reply, Requests, query
from blogspider.crawl.queue.seeding import jobs_in_list, opening_of, task_for
from blogspider.crawl.reachability import absence_after
from blogspider.crawl.storage import BlogNote, Forget, Write
from blogspider.crawl.turn import Run, Turn, TurnOver
from blogspider.crawl.walking.reading import Reading
from blogspider.errors import BlogspiderError
from blogspider.index.lookup import enclosing_keys
from blogspider.model.blog_state import BlogState, Contents, KnownBlog, State
from blogspider.model.problems import FetchFailed, Trouble
from blogspider.model.urls import url_key
from blogspider.repository import NoteKind, json_note
from blogspider.workers import WorkerFailed


class Phase(Enum):
    LOCATE = auto()  # From the job's address to the blog's home.
    POLL = auto()  # Has the feed changed? Most refreshes end here.
    ENTER = auto()  # The feed and the home page, which may say that the blog has moved.
    EXPLORE = auto()  # All other pages.
    COMMIT = auto()  # The items, and with them the pages' validators and the blog's state.
    DONE = auto()


class Needs(NamedTuple):
    writes: list[Write]  # To be stored before the requests are carried out.
    requests: Requests | None  # None once the turn is over.


class BlogCrawl:
    """Afterwards `task` has an outcome or opens the next turn, and `follow_ups` has any other tasks."""

    def __init__(self, task: Task, run: Run, now: datetime, opening_reply: Reply) -> None:
        self.task = task
        self.follow_ups: list[Task] = []
        self.phase = Phase.LOCATE
        self.turn = Turn(task, run, now)
        self.turn.receive(opening_of(task), opening_reply)
        self._run = run
        self._probe = Probe(self.turn, discovered=task.job.depth > 0)
        self._known: KnownBlog | None = None
        self._reading: Reading | None = None
        self._unanswered: Download | None = None
        self._plan = self._phases()

    def advance(self, now: datetime, answer: object = None) -> Needs:
        """`answer` is to the last requests. To a list of them, it is a list in the same order."""
        turn = self.turn
        turn.now, address = now, self.task.home or self.task.job.url
        if self._is_removed(address):  # At any step, so that nothing more is asked for or stored.
            self.phase = self._end(Outcome("removed", address))
            return Needs([], None)
        try:
            requests = self._plan.throw(answer) if isinstance(answer, Exception) else self._plan.send(answer)
        except StopIteration:
            requests = None
        writes, turn.writes = turn.writes, []
        return Needs(writes, requests)

    @property
    def requests_left(self) -> int:
        return self._reading.walk.frontier.waiting + 1 if self._reading else self.task.requests_left

    def _phases(self) -> Plan[None]:
        plans = dict(
            zip(Phase, [self._locate, self._poll, self._enter, self._explore, self._commit], strict=False)
        )
        while self.phase is not Phase.DONE:
            try:
                self.phase = yield from plans[self.phase]()
            except TurnOver as over:
                self._unanswered, self.phase = over.unanswered, Phase.COMMIT if self._reading else Phase.DONE
            except BlogspiderError:
                raise
            except Exception as error:  # Whatever one site sets off must not end the crawl of the others.
                self.phase = yield from self._give_up(error)
        turn = self.turn
        self.task = replace(
            self.task,
            private=sorted(turn.private),
            sitemaps=turn.sitemaps,
            seconds=self.task.seconds + turn.seconds,
            failures_in_a_row=turn.failures_in_a_row,
            requests_left=self.requests_left,
        )

    def _locate(self) -> Plan[Phase]:
        job, address = self.task.job, self.task.home or self.task.job.url
        known = self._known = yield from _read_blog(address)
        if self.task.home:
            return Phase.POLL
        found = yield from locate(self._probe, [job.url, *job.fallbacks], self._run.share.owns)
        is_elsewhere = isinstance(found, Trouble) or url_key(found.home) != url_key(job.url)
        if is_elsewhere and known and (known.state.page_count or known.contents.post_count):
            # Whether it has moved is for ENTER to find.
            return (yield from self._settle_on(known.state.url, Hints()))
        found = unless_diverted(found, [job.url, *job.fallbacks]) if job.is_refresh else found
        if isinstance(found, Trouble):
            return self._fail(found)
        if listed := (yield from self._listed_jobs(found)):
            self.turn.writes.append(Forget(url_key(job.url)))  # It may have failed before.
            self.follow_ups += map(Task.of, listed)
            return self._end(Outcome("list", job.url))
        if is_elsewhere and found.moved:  # So that `status` can tell where it went.
            self.turn.writes.append(self._state_at(job.url).moved(found.home))
        elif is_elsewhere and known:  # An earlier failure was filed under the address itself.
            self.turn.writes.append(Forget(url_key(job.url)))
        return (yield from self._settle_on(found.home, found.hints(job.url)))

    def _poll(self) -> Plan[Phase]:
        if not self._known or self.task.job.mode is not Mode.REFRESH or self.task.hints:
            return Phase.ENTER
        state, contents = self._known
        is_settled = state.state is State.DONE and not (state.pages_due or state.absence)
        if not (is_settled and (polled := (yield from poll_sources(self.turn, state)))):
            return Phase.ENTER
        self.turn.writes.append(replace(polled.checked(self.turn.now, contents), problem=state.problem))
        return self._end(Outcome("unchanged", state.url, contents.post_count))

    def _enter(self) -> Plan[Phase]:
        home = self.task.home
        assert home
        self.turn.enter_host(home)
        reading = self._reading = yield from Reading.load(
            self.turn, self.task, self._known, self._state_at(home)
        )
        yield from reading.enter(self._probe.take_answers())
        entrance = reading.walk.home_and_feed
        front = entrance.home[-1].page() if entrance.home else None
        target = entrance.new_address or (front and custom_domain(front))
        if not (target and (new_home := (yield from moves.new_home(self._probe, home, target)))):
            return Phase.EXPLORE
        # The old posts stay until the new address has been read. If it never is, the old one is tried again.
        trouble = Trouble(
            "The home page", FetchFailed("redirects_away", f"to {new_home[:200]}, its new address")
        )
        self.turn.writes.append(reading.state.failed(self.turn.now, reading.contents, trouble))
        yield from query(lambda storage: storage.carry_takedowns(home, new_home))
        job = replace(
            self.task.job, mode=Mode.FULL, is_seed=reading.state.depth == 0, max_posts=reading.state.max_posts
        )
        yield from self._pass_on(job, new_home, Hints(seed_keys=reading.state.seeds, moving_from=home))
        return self._end(Outcome("repeat", home))

    def _explore(self) -> Plan[Phase]:
        reading, turn = self._reading, self.turn
        assert reading
        yield from reading.explore()
        if reading.contents.post_count or reading.state.absence:
            absence = yield from absence_after(
                reading.state, reading.walk.home_and_feed, self._probe, turn.time
            )
            if absence != reading.state.absence:
                reading.state = replace(reading.state, absence=absence)
                turn.writes.append(BlogNote(reading.state.url, json_note(NoteKind.ABSENCE, absence)))
        return Phase.COMMIT

    def _commit(self) -> Plan[Phase]:
        reading = self._reading
        assert reading
        turn, home, is_final = self.turn, reading.pages.home, self._unanswered is None
        items = yield from reading.items(is_final=is_final)
        findings = reading.findings() if is_final else None
        settle = partial(conclusion.state_after, reading.state, findings, turn.now)
        kept = None if is_final else reading.pages.stored
        receipt: Receipt = yield Commit(
            items, CommitItem(self.task.id, home, reading.contents, settle, reading.pages.unsaved(), kept)
        )
        self.task = replace(
            self.task, posts=receipt.contents.post_count, generator=receipt.contents.generator
        )
        if self.task.posts and not reading.contents.post_count:
            yield from self._recompose_outer_blogs(url_key(home))
        if findings is None:
            is_ours = self._unanswered and self._unanswered.follow == "same page"
            opening = self._unanswered if is_ours else Download(home)
            self.task = replace(self.task, turn=self.task.turn + 1, opening=opening)
            return Phase.DONE
        if self.task.posts and not receipt.failure:
            if receipt.state.moving_from:
                yield from moves.complete(
                    turn, receipt.state, self.task.posts, is_new=not reading.state.had_posts
                )
            elif receipt.state.is_closed_for_good(turn.time):
                yield from query(lambda storage: storage.discard(receipt.state.emptied(), home))
        return self._end(conclusion.outcome_of(findings, receipt))

    def _settle_on(self, home: str, hints: Hints) -> Plan[Phase]:
        job, hints = self.task.job, hints.merged(self.task.hints)
        if self._is_removed(home):
            return self._end(Outcome("removed", home))
        known = self._known if url_key(home) == url_key(job.url) else (yield from _read_blog(home))
        is_discovered = job.depth > 0 or job.mode is Mode.FIRST_PASS
        if (
            is_discovered
            and known
            and (state := known.state).page_count
            and not _has_more_to_read(state, hints)
        ):
            self.turn.writes.append(replace(state, seeds=sorted({*state.seeds, *hints.seed_keys})))
        elif self._run.share.owns(home) and self._run.claim(self.task, home):
            self.task, self._known = replace(self.task, home=home, hints=hints), known
            return Phase.ENTER
        elif hints or not self._run.share.owns(home):
            yield from self._pass_on(job, home, hints)
        return self._end(Outcome("repeat", home))

    def _pass_on(self, job: Job, home: str, hints: Hints) -> Plan[None]:
        """To a task of its own, which waits for any other at that blog, or goes to the worker that has it."""
        is_ours = self._run.share.owns(home)
        job = replace(job, url=home, fallbacks=[], given=job.given if is_ours else [])
        task = replace(Task.of(job), hints=hints, private=sorted(self.turn.private))
        if is_ours:
            task = replace(task, id=f"{task.id} from {self.task.id}", home=home, opening=Download(home))
        else:
            known = yield from _read_blog(home)
            if hints.moving_from or (job.is_seed and not known):  # That worker's next refresh takes it too.
                self.turn.writes.append(conclusion.state_before(task, home, known).begun(self.turn.now))
        self.follow_ups.append(task)

    def _listed_jobs(self, found: Location) -> Plan[list[Job]]:
        job = self.task.job
        if not job.is_seed or job.is_from_a_list or found.landed.kind in ("html", "feed"):
            return []
        return (yield from jobs_in_list(self._probe.answer_at(found.landed.url), job))

    def _recompose_outer_blogs(self, key: str) -> Plan[None]:
        """A blog at example.com may have indexed the posts of example.com/blog as its own."""
        self._run.exclusions.add_blog(key)
        for outer in filter(self._run.share.owns, enclosing_keys(key)[1:]):
            if (known := (yield from _read_blog(outer))) and (
                known.contents.post_count or known.state.is_behind
            ):
                task = task_for(known, Mode.RECOMPOSE, self.task.job.since)
                self.follow_ups.append(replace(task, id=f"{outer} without {key}"))

    def _fail(self, trouble: Trouble) -> Phase:
        job, contents = self.task.job, self._known.contents if self._known else Contents()
        self.turn.note_problem(job.url, trouble.failure.reason, trouble.failure.detail)
        state = replace(self._state_at(job.url), fallbacks=job.fallbacks).failed(
            self.turn.now, contents, trouble
        )
        self.turn.writes.append(state)
        return self._end(conclusion.failure_of(state))

    def _give_up(self, error: Exception) -> Plan[Phase]:
        """After a fault of our own. No validator has moved, so the next refresh does all of it again."""
        address = self.task.home or self.task.job.url
        failure = FetchFailed("reader_crashed" if isinstance(error, WorkerFailed) else "internal_error")
        self.turn.note_problem(address, failure.reason, traceback.format_exc())
        self._known = yield from _read_blog(address)
        state = self._state_at(address).uncommitted(self.turn.now, f"The site {failure}.")
        self.turn.writes.append(state)
        return self._end(conclusion.failure_of(state))

    def _state_at(self, home: str) -> BlogState:
        task = replace(self.task, private=sorted(self.turn.private))
        return conclusion.state_before(task, home, self._known)

    def _is_removed(self, url: str) -> bool:
        return self._run.exclusions.removals.covers(url_key(url))

    def _end(self, outcome: Outcome) -> Phase:
        self.task = replace(self.task, outcome=outcome, opening=None)
        return Phase.DONE


def _has_more_to_read(state: BlogState, hints: Hints) -> bool:
    """A blog that is followed by its feeds alone knows only of those that were given."""
    known_feeds = {*state.sources, *state.seeds}
    return state.is_behind or (state.shallow and not known_feeds.issuperset(map(url_key, hints.feeds)))


def _read_blog(url: str) -> Plan[KnownBlog | None]:
    return query(lambda storage: storage.blog(url_key(url)))
