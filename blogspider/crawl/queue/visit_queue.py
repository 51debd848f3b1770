"""A run's visits. They are kept in the engine, so that they outlast a kill and can be left for a worker."""

import heapq
from collections.abc import Iterable, Sequence

import msgspec

from blogspider.crawl.limits import Share
from blogspider.crawl.queue.visit import Outcome, Visit
from blogspider.crawl.steps import Step
from blogspider.index import bulk
from blogspider.index.async_store import AsyncStore
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import url_key


def run_id(seeds: Sequence[str], *options: object) -> str:
    """The same command gives the same id, and so finds the visits that it left unfinished."""
    return bulk.doc_id(*sorted(seeds), repr(options))


class Admissions:
    """The budget of new blogs: nearest first, then most linked.

    A candidate that proves to be no blog makes room for the next, so timing cannot change who gets in.
    """

    def __init__(self, budget: int) -> None:
        self.room = budget
        self.standby: list[tuple[tuple[int, int, int, str], Visit]] = []

    def offer(self, visit: Visit) -> None:
        heapq.heappush(self.standby, ((visit.depth, -visit.votes, -len(visit.url), visit.id), visit))

    def admit(self) -> list[Visit]:
        admitted = [heapq.heappop(self.standby)[1] for _ in range(min(self.room, len(self.standby)))]
        self.room -= len(admitted)
        return admitted


class VisitQueue:
    def __init__(self, indices: AsyncStore, run: str | None, share: Share, new_blogs: int = 0) -> None:
        """With no `run`, nothing is stored: the blogs' own states say what is left to do."""
        self.visits: dict[str, Visit] = {}
        self.unfinished: dict[str, Visit] = {}  # Those on standby are not among them.
        self.admissions = Admissions(share.part_of(new_blogs))
        self.handed_over: set[str] = set()
        self._indices = indices
        self._run = run
        self._share = share
        self._owners: dict[str, Visit] = {}  # By blog key.

    async def load(self, now: str) -> list[Visit]:
        """The visits to go on with: what this worker left unfinished, and what others have left for it."""
        if self._run is None:
            return []
        await self._indices.make_searchable("tasks")
        found = await self._indices.ask(_read, self._run, self._share.number, everything=not self.visits)
        resumed = []
        for id, visit in sorted(found.items(), key=lambda pair: pair[0] != self._doc_id(pair[1])):
            if visit.id not in self.visits:
                if visit.outcome and (visit.outcome.kind == "failed" or visit.outcome.pages_due):
                    visit.outcome, visit.failures_in_a_row = None, 0
                    visit.first = None if visit.home is None else Step(visit.home)
                visit.since, visit.pages_since = min(visit.since, now), min(visit.pages_since, now)
                resumed += self.add([visit])
            if id != self._doc_id(visit):
                await self._indices.commit(bulk.delete("tasks", id))
        return resumed + self._admit()

    def add(self, visits: Iterable[Visit]) -> list[Visit]:
        """Returns those to request now. Known ones are dropped, and others' are left for their worker."""
        ready = []
        for visit in visits:
            if visit.id in self.visits or visit.id in self.handed_over:
                continue
            if not self._share.owns(visit.home or visit.url):
                self.handed_over.add(visit.id)
                self._store(visit, self._doc_id(visit, "left"))
                continue
            self.visits[visit.id] = visit
            self.save(visit)
            if visit.home and (not (owner := self.owner_of(url_key(visit.home))) or owner.outcome):
                self._owners[url_key(visit.home)] = visit
            if visit.depth and not visit.outcome and not visit.home:
                self.admissions.offer(visit)
                continue
            self.admissions.room -= bool(visit.depth and (not visit.outcome or visit.outcome.kind == "blog"))
            if not visit.outcome:
                self.unfinished[visit.id] = visit
                ready.append(visit)
        return ready

    def add_candidates(self, visits: Iterable[Visit]) -> list[Visit]:
        return self.add(visits) + self._admit()

    def save(self, visit: Visit) -> None:
        self._store(visit, self._doc_id(visit))

    def finish(self, visit: Visit, outcome: Outcome) -> list[Visit]:
        """Returns the candidates that it has made room for."""
        visit.outcome, visit.first = outcome, None
        self.unfinished.pop(visit.id, None)
        self.save(visit)
        self.admissions.room += bool(visit.depth and outcome.kind != "blog")
        return self._admit()

    def owner_of(self, blog_key: str) -> Visit | None:
        owner = self._owners.get(blog_key)
        return owner if owner and url_key(owner.home or "") == blog_key else None

    def claim(self, visit: Visit, home: str) -> bool:
        """Whether the visit is the one to crawl this blog. If not, that one takes over what it brought."""
        owner = self.owner_of(url_key(home))
        if owner and owner is not visit:
            if not owner.outcome:
                owner.absorb(visit)
                self.save(owner)
                return False
            if not (visit.pages or visit.feeds or visit.moving_from):
                return False
        visit.home, self._owners[url_key(home)] = home, visit
        return True

    def forget(self, store: Store) -> None:
        """Once a run is over, so that the same command starts a new one."""
        if self._run:
            ours = _ours(self._run, self._share.number)
            store.delete_matching("tasks", {"bool": {"filter": [*ours, {"term": {"left": False}}]}})

    def _admit(self) -> list[Visit]:
        admitted = self.admissions.admit()
        self.unfinished |= {visit.id: visit for visit in admitted}
        return admitted

    def _doc_id(self, visit: Visit, *more: str) -> str:
        return bulk.doc_id(self._run or "", str(self._share.number), visit.id, *more)

    def _store(self, visit: Visit, id: str) -> None:
        if self._run:
            is_left = id != self._doc_id(visit)
            worker = self._share.owner_of(visit.home or visit.url) if is_left else self._share.number
            document = {"run": self._run, "worker": worker, "left": is_left, "visit": visit}
            self._indices.add_nowait(bulk.put("tasks", id, document))


def _ours(run: str, worker: int) -> list[Json]:
    return [{"term": {"run": run}}, {"term": {"worker": worker}}]


def _read(store: Store, run: str, worker: int, *, everything: bool) -> dict[str, Visit]:
    wanted = _ours(run, worker) + ([] if everything else [{"term": {"left": True}}])
    hits = store.scan("tasks", {"bool": {"filter": wanted}})
    return {hit["_id"]: msgspec.convert(hit["_source"]["visit"], Visit) for hit in hits}
