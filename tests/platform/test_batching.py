"""Searches of many threads that share round trips."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from blogspider.config import Cluster
from blogspider.errors import EngineError, EngineUnavailable
from blogspider.index import batching
from blogspider.index.batching import BATCH, BUSY, BatchingStore
from blogspider.index.bulk import put
from blogspider.index.clients import connect
from blogspider.index.store import Store
from tests.support.relay import Relay, refusal

CALLERS = BATCH + 3  # One full batch, and one that goes when its time is up.
SLOW = {"query": {"term": {"key": "slow"}}}


@pytest.fixture(scope="module")
def filled(make_store):
    store = make_store()
    store.write(put("blogs", str(n), {"post_count": n}) for n in range(CALLERS))
    store.refresh("blogs")
    return store


class Busy:
    """A store that is kept busy by searches that last until the test ends."""

    def __init__(self, relay, filled, pool):
        self.relay, self.pool, self.answer = relay, pool, None
        self.store = BatchingStore(Store(connect(Cluster(relay.url)), filled.indexing))
        self.ending, self._held = threading.Event(), threading.Semaphore(0)
        relay.intercept = self._intercept
        for _ in range(BUSY):
            pool.submit(self.store.search, "blogs", SLOW)
            assert self._held.acquire(timeout=60)
        relay.calls.clear()

    def _intercept(self, call):
        if b"slow" in call.body:
            self._held.release()
            self.ending.wait()
        return self.answer

    def count(self, queries):
        return [self.pool.submit(self.store.count, "blogs", query) for query in queries]


@pytest.fixture
def busy(engine, filled, monkeypatch):
    monkeypatch.setattr(batching, "GATHERING_SECONDS", 2)
    with Relay(engine) as relay, ThreadPoolExecutor(CALLERS + BUSY + 2) as pool:
        busy = Busy(relay, filled, pool)
        yield busy
        busy.ending.set()


def fewer_posts_than():
    return [{"range": {"post_count": {"lt": n}}} for n in range(CALLERS)]


def test_waiting_searches_go_together_past_slow_ones_and_each_gets_its_own_reply(busy):
    assert [count.result() for count in busy.count(fewer_posts_than())] == list(range(CALLERS))
    assert len(busy.relay.calls) < CALLERS / 2


def test_a_bad_search_fails_only_its_caller(busy):
    unparsable, unanswerable = (
        {"fuzzy": {"key": {"value": "a", "fuzziness": "x"}}},
        {"term": {"post_count": "x"}},
    )
    first, second, *good = busy.count([unparsable, unanswerable, *fewer_posts_than()])
    assert [count.result() for count in good] == list(range(CALLERS))
    assert [(type(bad.exception()), bad.exception().status) for bad in (first, second)] == [
        (EngineError, 400)
    ] * 2


def test_an_outage_reaches_every_caller_and_is_not_tried_again(busy):
    busy.answer = refusal(503, "unavailable")
    assert {type(count.exception()) for count in busy.count(fewer_posts_than())} == {EngineUnavailable}
    assert len(busy.relay.calls) < CALLERS / 2
