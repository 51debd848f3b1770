"""Which of a run's workers are at work. Each holds a lease that names the run while it is."""

import time
from contextlib import AbstractContextManager

from blogspider.crawl.limits import Share
from blogspider.index import lease
from blogspider.index.store import Store


class Crew:
    def __init__(self, store: Store, run: str, share: Share, grace_seconds: float) -> None:
        self._store = store
        self._leases = {number: f"run-{run}-{number}" for number in range(1, share.workers + 1)}
        self._own = share.number
        self._never_seen = set(self._leases)
        self._grace_ends = time.monotonic() + grace_seconds

    def join(self) -> AbstractContextManager[None]:
        return lease.lease(self._store, self._leases[self._own], on_wait=lambda holder: None)

    def at_work(self) -> set[int]:
        held = self._store.patiently(lambda: lease.held(self._store))
        return {number for number, name in self._leases.items() if name in held}

    def worth_waiting_for(self) -> set[int]:
        """Those at work and, for a while, those that have yet to start."""
        present = self.at_work() | {self._own}
        self._never_seen -= present
        return present | self._never_seen if time.monotonic() < self._grace_ends else present
