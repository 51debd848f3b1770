"""A run's tasks. They are kept in the engine, so that they outlast a kill and can be left for a worker."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import msgspec
from msgspec.structs import replace

from blogspider.crawl.job import Mode, Outcome, Task
from blogspider.crawl.limits import Share
from blogspider.crawl.plans import Download
from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import url_key


def run_id(seeds: Sequence[str], *options: object) -> str:
    """The same command gives the same id, and so finds the tasks that it left unfinished."""
    return bulk.doc_id(*sorted(seeds), repr(options))


class TaskQueue:
    """Each method that changes it returns the tasks whose turn can now be requested.

    One task at a time has a blog. The budget of new blogs goes to the nearest, then the most linked, and a
    site that proves to be no blog makes room for the next, so timing cannot change who gets in.
    """

    def __init__(
        self, run: str | None, share: Share, new_blogs: int, save: Callable[[bulk.Action], None]
    ) -> None:
        """With no `run`, nothing is saved: the blogs' own states say what is left to do."""
        self.tasks: dict[str, Task] = {}  # Those that have ended are in the order of their ending.
        self.standby: list[tuple[int, int, int, str]] = []  # Linked sites that wait for room in the budget.
        self.handed_over: set[str] = set()
        self._run, self._share, self._save = run, share, save
        self._room = share.part_of(new_blogs)
        self._using_room: set[str] = set()
        self._owners: dict[str, str] = {}  # A task's id, by blog key.
        self._next_owners: dict[str, list[str]] = defaultdict(list)

    def read(self, store: Store) -> dict[str, Task]:
        """What this worker left in an earlier process, and what the others have left for it."""
        if self._run is None:
            return {}
        store.refresh("tasks")
        wanted = self._ours() + ([{"term": {"left": True}}] if self.tasks else [])
        hits = store.scan("tasks", {"bool": {"filter": wanted}})
        return {hit["_id"]: msgspec.convert(hit["_source"]["task"], Task) for hit in hits}

    def resume(self, found: dict[str, Task], now: str) -> list[Task]:
        tasks = []
        for id, task in sorted(found.items(), key=lambda pair: pair[0] != self._doc_id(pair[1])):
            if task.outcome and (task.outcome.kind == "failed" or task.outcome.pages_due):
                opening = Download(task.home) if task.home else None
                task = replace(task, outcome=None, failures_in_a_row=0, opening=opening)
            tasks.append(replace(task, job=replace(task.job, since=min(task.job.since, now))))
            if id != self._doc_id(task):
                self._save(bulk.delete("tasks", id))
        return self.add(tasks)

    def add(self, tasks: Iterable[Task]) -> list[Task]:
        """Known ones are dropped, and others' are left for their worker."""
        ready = []
        for task in tasks:
            if task.id in self.tasks or task.id in self.handed_over:
                continue
            job, key = task.job, url_key(task.home) if task.home else None
            if not self._share.owns(task.home or job.url):
                self.handed_over.add(task.id)
                self._store(task, for_another=True)
                continue
            owner = self.tasks[self._owners[key]] if key in self._owners else None
            if key and owner and not owner.outcome and not task.outcome:
                self._wait_for_blog(key, task)
                continue
            self._put(task)
            if key and not (owner and task.outcome):
                self._owners[key] = task.id
            if job.depth and not (task.home or task.outcome):
                heapq.heappush(self.standby, (job.depth, -job.votes, -len(job.url), task.id))
                continue
            if job.depth and not owner and (not task.outcome or task.outcome.kind == "blog"):
                self._using_room.add(task.id)
            ready += [] if task.outcome else [task]
        return ready + self._admit()

    def update(self, task: Task) -> list[Task]:
        """After one of its turns."""
        del self.tasks[task.id]
        self._put(task)
        if not task.outcome:
            return [task]
        if task.outcome.kind != "blog":
            self._using_room.discard(task.id)
        key = url_key(task.home or "")
        if self._owners.get(key) == task.id and self._next_owners.get(key):
            self._owners[key] = self._next_owners[key].pop(0)
            return [self.tasks[self._owners[key]], *self._admit()]
        return self._admit()

    def claim(self, task: Task, home: str) -> bool:
        """Whether this task is the first of the run to reach that blog."""
        return self._owners.setdefault(url_key(home), task.id) == task.id

    def outcomes(self, *, linked: bool | None = None) -> list[Outcome]:
        """The last for each address. With `linked`, only those of linked sites, or only of the others."""
        ended = [(task.job, task.outcome) for task in self.tasks.values() if task.outcome]
        ended = [
            (job, o) for job, o in ended if job.mode is not Mode.RECOMPOSE and linked in (None, job.depth > 0)
        ]
        ended.sort(key=lambda pair: pair[1].kind != "repeat")
        return list({url_key(outcome.url): outcome for _, outcome in ended}.values())

    def forget(self, store: Store) -> None:
        """Once a run is over, so that the same command starts a new one."""
        if self._run:
            store.delete_matching("tasks", {"bool": {"filter": [*self._ours(), {"term": {"left": False}}]}})

    def _wait_for_blog(self, key: str, task: Task) -> None:
        """A thousand posts of one blog, given as seeds, make one more task and not a thousand."""
        waiting = (self.tasks[id] for id in self._next_owners[key])
        if alike := next((each for each in waiting if each.job.mode is task.job.mode), None):
            private = sorted({*alike.private, *task.private})
            self._put(replace(alike, hints=alike.hints.merged(task.hints), private=private))
        else:
            self._next_owners[key].append(task.id)
            self._put(task)

    def _admit(self) -> list[Task]:
        count = min(self._room - len(self._using_room), len(self.standby))
        admitted = [heapq.heappop(self.standby)[-1] for _ in range(count)]
        self._using_room.update(admitted)
        return [self.tasks[id] for id in admitted]

    def _put(self, task: Task) -> None:
        self.tasks[task.id] = task
        self._store(task)

    def _store(self, task: Task, *, for_another: bool = False) -> None:
        if self._run:
            worker = self._share.owner_of(task.home or task.job.url) if for_another else self._share.number
            document = {"run": self._run, "worker": worker, "left": for_another, "task": task}
            self._save(bulk.put("tasks", self._doc_id(task, for_another), document))

    def _doc_id(self, task: Task, for_another: bool = False) -> str:
        return bulk.doc_id(self._run or "", str(self._share.number), task.id, str(for_another))

    def _ours(self) -> list[Json]:
        return [{"term": {"run": self._run}}, {"term": {"worker": self._share.number}}]
