"""A run's to-do list. It lives in the engine, so that it outlasts a kill and is shared by all workers."""

import heapq
from collections.abc import Callable, Iterable, Sequence

import msgspec

from blogspider.crawl.outcome import Outcome
from blogspider.crawl.visit import Target
from blogspider.index import bulk
from blogspider.index.store import Store
from blogspider.model.urls import url_key


class Task(Target, kw_only=True):
    run: str
    since: str  # When the run began. What was fetched since then is not fetched again.
    votes: int = 0  # How many sites link to it.
    outcome: Outcome | None = None

    @property
    def key(self) -> str:
        return url_key(self.url)

    def creation(self) -> bulk.Action:
        """Harmless when another worker has already created the task, or even finished it."""
        fields = msgspec.to_builtins(self)
        del fields["outcome"]
        return bulk.patch("tasks", bulk.doc_id(self.run, self.key), fields, create=True)

    def conclusion(self) -> bulk.Action:
        fields = {"outcome": msgspec.to_builtins(self.outcome)}
        return bulk.patch("tasks", bulk.doc_id(self.run, self.key), fields)


def run_id(seeds: Sequence[str], *options: object) -> str:
    """The same command gives the same id, and so finds the tasks that it left unfinished."""
    return bulk.doc_id(*sorted(seeds), repr(options))


def load(store: Store, run: str) -> dict[str, Task]:
    store.refresh("tasks")
    tasks = (msgspec.convert(hit["_source"], Task) for hit in store.scan("tasks", {"term": {"run": run}}))
    return {task.key: task for task in tasks}


def close(store: Store, run: str) -> None:
    """Forget a finished run, so that the same command starts a new one."""
    store.patiently(lambda: store.delete_matching("tasks", {"term": {"run": run}}))


def within_budget(tasks: Iterable[Task], max_new_blogs: int) -> list[Task]:
    """The unfinished seeds, and as many candidates as the budget has room for: nearest, then most linked.

    A candidate that proves to be no blog makes room for the next, and one whose worker is away keeps its
    place, so timing cannot change who gets in.
    """
    seeds: list[Task] = []
    candidates: list[Task] = []
    room = max_new_blogs
    for task in tasks:
        if task.outcome is None:
            (candidates if task.depth else seeds).append(task)
        elif task.depth and task.outcome.kind == "blog":
            room -= 1
    return seeds + heapq.nsmallest(room, candidates, key=lambda t: (t.depth, -t.votes, -len(t.url), t.url))


def admissible(tasks: Iterable[Task], max_new_blogs: int, has_worker: Callable[[Task], bool]) -> list[Task]:
    """The tasks that may run now: of those that the budget allows and a worker can do, the nearest level."""
    doable = list(filter(has_worker, within_budget(tasks, max_new_blogs)))
    return [task for task in doable if task.depth == doable[0].depth]
