"""Working through a run's tasks, alone or as one of several workers."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial

import msgspec

from blogspider.crawl import discovery, tasks
from blogspider.crawl.crew import Crew
from blogspider.crawl.session import Session
from blogspider.crawl.tasks import Task
from blogspider.crawl.visit import Target, Visit
from blogspider.model.urls import url_key


class Run:
    def __init__(self, session: Session, seeds: Sequence[Target]) -> None:
        limits = session.limits
        options = (limits.depth, limits.max_new_blogs, limits.max_posts, session.share.workers)
        self.id = tasks.run_id([seed.url for seed in seeds], *options)
        self.tasks: dict[str, Task] = {}
        self.resumed_from: str | None = None
        self.left_out = 0  # Candidates for which the budget had no room.
        self._session = session
        self._seeds = seeds
        self._since = session.started_at
        self._finished = 0
        self._running: set[str] = set()
        self._expanded: set[str] = set()
        self._known_at: dict[int, set[str]] = defaultdict(set)  # Links lead on through blogs of earlier runs.
        self._changed = asyncio.Event()
        self._crew = Crew(session.store, self.id, session.share, limits.worker_wait)
        self._present = {session.share.number}

    async def work(self) -> None:
        with ExitStack() as stack:
            await asyncio.to_thread(stack.enter_context, self._crew.join())
            await self._open()
            await self._work_through()
        self.left_out += sum(task.outcome is None for task in self.tasks.values()) - len(self._owed())

    def progress(self) -> tuple[int, int]:
        """How many of this worker's addresses are finished, out of those taken on so far."""
        return self._finished, self._finished + len(self._running)

    def waiting_for_others(self) -> Counter[int]:
        """How many blogs each absent worker still has to crawl."""
        return Counter(self._session.share.owner_of(task.url) for task in self._owed())

    def close(self) -> None:
        """The last worker to leave a finished run forgets it. Until then, the others need its tasks."""
        if not self._owed() and not self._crew.at_work():
            tasks.close(self._session.store, self.id)

    def _owed(self) -> list[Task]:
        return tasks.within_budget(self.tasks.values(), self._session.limits.max_new_blogs)

    async def _work_through(self) -> None:
        session = self._session
        async with asyncio.TaskGroup() as group:
            while True:
                self._changed.clear()
                await self._hear_from_others()
                allowed = tasks.admissible(
                    self.tasks.values(), session.limits.max_new_blogs, self._has_worker
                )
                for task in allowed:
                    if task.key not in self._running and session.share.owns(task.url):
                        self._running.add(task.key)
                        group.create_task(self._do(task))
                if allowed or self._running:
                    await self._wait_for_change()
                elif not await self._discover():
                    break

    async def _open(self) -> None:
        session = self._session
        self.tasks = await session.ask(lambda: tasks.load(session.store, self.id))
        self._since = min((task.since for task in self.tasks.values()), default=self._since)
        if self.tasks and session.share.workers == 1:  # Among several, another may just have been earlier.
            self.resumed_from = self._since
        for task in self.tasks.values():
            if task.outcome and session.share.owns(task.url):
                self.resumed_from = self._since
                if task.outcome.kind == "failed" or task.outcome.pages_due:
                    task.outcome = None
                    await session.writer.add(task.conclusion())
                elif task.outcome.kind in ("blog", "empty"):
                    session.finished.add(url_key(task.outcome.url))
        await self._add(
            [Task(run=self.id, since=self._since, **msgspec.structs.asdict(s)) for s in self._seeds]
        )

    async def _add(self, new: Sequence[Task]) -> None:
        added = [task for task in new if self.tasks.setdefault(task.key, task) is task]
        await self._session.writer.commit(*(task.creation() for task in added))

    async def _do(self, task: Task) -> None:
        session = self._session
        async with session.place(task.url):
            outcome = await Visit(session, task, self._since, self._since).run()
        if outcome.kind == "elsewhere":
            await self._add([msgspec.structs.replace(task, url=outcome.url, fallbacks=[])])
        done = msgspec.structs.replace(task, outcome=outcome)
        await session.writer.commit(done.conclusion())
        self.tasks[task.key] = done
        self._running.remove(task.key)
        self._finished += 1
        if task.depth > 0 or outcome.kind == "elsewhere" or not self._running:  # Seeds all start at once.
            self._changed.set()

    async def _wait_for_change(self) -> None:
        """Other workers' progress shows only in the task list, which is reread less often as it grows."""
        await asyncio.sleep(len(self.tasks) / 20_000)  # Going through the list must not crowd out the work.
        alone = self._session.share.workers == 1
        with suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), None if alone else 1 + len(self.tasks) / 1000)

    async def _discover(self) -> bool:
        """Add tasks for the links of the nearest blogs not yet followed. False if there are no such blogs."""
        session, limits = self._session, self._session.limits
        for depth in range(limits.depth):
            outcomes = (task.outcome for task in self.tasks.values() if task.depth == depth)
            reached = {url_key(outcome.url) for outcome in outcomes if outcome and outcome.posts}
            if not (sources := (reached | self._known_at[depth]) - self._expanded):
                continue
            self._expanded |= sources
            found = await session.ask(
                partial(discovery.linked_from, session.store, sorted(sources), set(self.tasks))
            )
            self._known_at[depth + 1] |= found.known_blogs
            await self._hear_from_others()  # They may have added the same tasks meanwhile, and begun them.
            new = [self._task_for(c, depth + 1) for c in found.candidates if url_key(c.url) not in self.tasks]
            queued = sum(task.depth == depth + 1 for task in self.tasks.values())
            room = max(0, discovery.TRIES_PER_NEW_BLOG * limits.max_new_blogs - queued)
            self.left_out += len(new[room:])
            await self._add(new[:room])
            return True
        return False

    def _task_for(self, candidate: discovery.Candidate, depth: int) -> Task:
        url, votes, linked = candidate
        fallbacks = [linked] if url_key(linked) != url_key(url) else []
        return Task(run=self.id, since=self._since, depth=depth, url=url, votes=votes, fallbacks=fallbacks)

    def _has_worker(self, task: Task) -> bool:
        share = self._session.share
        return share.workers == 1 or share.owner_of(task.url) in self._present

    async def _hear_from_others(self) -> None:
        session, share = self._session, self._session.share
        if share.workers == 1:
            return
        # In this order, a worker that has left is known with all that it did.
        self._present = await asyncio.to_thread(self._crew.worth_waiting_for)
        for key, task in (await session.ask(lambda: tasks.load(session.store, self.id))).items():
            if key not in self.tasks or not share.owns(task.url):
                self.tasks[key] = task
