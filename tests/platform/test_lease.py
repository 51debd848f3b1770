import pickle
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from blogspider.index import lease as leases
from blogspider.index import schema
from blogspider.index.bulk import patch, put
from blogspider.index.lease import LeaseLost, LeaseTaken, held, lease

HOLDER = """
import time
from blogspider.config import Config
from blogspider.index.lease import lease
from blogspider.engine import open_store
with lease(open_store(Config.from_env(), write=True), "killed"):
    print("holding", flush=True)
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def store(make_store):
    return make_store()


def hold_elsewhere(store, name, seconds, machine="elsewhere", pid=7):
    holder = {"machine": machine, "pid": pid, "token": "t", "expires": int(time.time()) + seconds}
    store.write([put("leases", name, holder)])


def test_a_lease_has_one_holder_and_is_freed_by_an_error_too(store):
    with pytest.raises(ZeroDivisionError), lease(store, "crawl 1/2"):
        assert "crawl 1/2" in held(store)
        with pytest.raises(LeaseTaken, match="Another crawl 1/2 is running"), lease(store, "crawl 1/2"):
            pass
        raise ZeroDivisionError
    assert "crawl 1/2" not in held(store)


def test_waiters_take_turns(store):
    inside, told = threading.Lock(), []

    def work(_):
        with lease(store, "turns", told.append):
            alone = inside.acquire(blocking=False)
            time.sleep(0.2)
            inside.release()
            return alone

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(work, range(3))) == [True] * 3
    assert told[0].startswith("process ")


def test_a_killed_holder_on_this_machine_is_not_waited_for(store, make_env):
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER], env=make_env(store), stdout=subprocess.PIPE
    ) as holder:
        try:
            assert holder.stdout.readline() == b"holding\n"
            assert "killed" in held(store)
        finally:
            holder.kill()
    with lease(store, "killed"):
        assert store.get("leases", "killed")["pid"] != holder.pid


def test_a_holder_on_another_machine_keeps_it_for_its_term(store):
    hold_elsewhere(store, "far", 60)
    with pytest.raises(LeaseTaken, match="process 7 on elsewhere"), lease(store, "far"):
        pass
    hold_elsewhere(store, "far", -1)
    with lease(store, "far"):
        assert store.get("leases", "far")["machine"] != "elsewhere"


def test_a_container_with_our_host_name_is_not_taken_for_dead(store):
    hold_elsewhere(store, "twin", 60, socket.gethostname(), pid=2**22 + 1)  # No process here has that id.
    assert "twin" in held(store)


def test_a_lease_dated_by_a_wrong_clock_does_not_last_for_years(store):
    hold_elsewhere(store, "future", 10**8)
    assert "future" not in held(store)


def test_a_write_first_renews_a_lease_that_has_lapsed_unnoticed(store):
    with lease(store, "lapsed"):
        store.write([patch("leases", "lapsed", {"expires": 0})])
        store.write([put("blogs", "a", {})])
        assert "lapsed" in held(store)


def test_a_holder_that_has_lost_its_lease_writes_nothing(store):
    with pytest.raises(LeaseLost), lease(store, "fenced"):
        staging, workers_copy = schema.stage(store), pickle.loads(pickle.dumps(store))
        workers_copy.write([put("blogs", "before", {})])
        hold_elsewhere(store, "fenced", 60)
        for writer in (store, staging, workers_copy):
            with pytest.raises(LeaseLost):
                writer.write([put("blogs", "after", {})])
        with pytest.raises(LeaseLost):
            store.delete_matching("blogs", {"match_all": {}})
        with pytest.raises(LeaseLost):
            schema.switch(store, staging)
    assert set(store.get_many("blogs", ["before", "after"])) == {"before"}


def test_a_live_holder_renews(store, monkeypatch):
    monkeypatch.setattr(leases, "TERM_SECONDS", 1)
    with lease(store, "long"):
        first = store.get("leases", "long")["expires"]
        deadline = time.monotonic() + 30
        while store.get("leases", "long")["expires"] == first:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_a_holder_that_was_overtaken_says_so_and_leaves_the_new_lease(store):
    with pytest.raises(LeaseTaken, match="another took over"), lease(store, "slept"):
        hold_elsewhere(store, "slept", 60)
    assert "slept" in held(store)
