import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from blogspider.workers import ProcessPool, WorkerFailed, cause_of


@pytest.fixture
def pool():
    with closing(ProcessPool(1)) as pool:
        yield pool


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ((60, int, "x"), "raised"),
        ((60, exec, "raise TimeoutError", {}), "raised"),
        ((0.1, time.sleep, 60), "timed_out"),
        ((60, signal.raise_signal, signal.SIGKILL), "died"),
    ],
)
def test_a_failure_costs_one_call_and_says_why(pool, call, cause):
    with pytest.raises(WorkerFailed) as failed:
        asyncio.run(pool.call(*call))
    assert failed.value.cause == cause
    assert asyncio.run(pool.call(60, abs, -1)) == 1


def test_a_worker_that_is_killed_while_idle_costs_no_call(pool):
    first = pool.submit(60, os.getpid).result()
    os.kill(first, signal.SIGKILL)
    while pool._pool.active:
        time.sleep(0.01)
    assert pool.submit(60, os.getpid).result() != first


def test_no_call_is_left_waiting_for_a_pool_that_has_broken(pool):
    os.kill(pool.submit(60, os.getpid).result(), signal.SIGKILL)
    calls = [pool.submit(60, len, bytes(1_000_000)) for _ in range(5)]  # More than the workers' pipe holds.
    for call in calls:
        error = call.exception(timeout=20)
        assert cause_of(error) == "died" if error else call.result() == 1_000_000
    assert pool.submit(60, abs, -1).result() == 1


def test_workers_have_the_variables_of_the_moment(monkeypatch):
    monkeypatch.setenv("SET_AFTER_THE_FORK_SERVER_STARTED", "yes")
    with closing(ProcessPool(1)) as pool:
        assert pool.submit(60, os.getenv, "SET_AFTER_THE_FORK_SERVER_STARTED").result() == "yes"


@pytest.mark.parametrize("temp", ["t", "t" * 120])
def test_neither_the_current_nor_the_temporary_folder_keeps_workers_from_starting(tmp_path_factory, temp):
    folder = tmp_path_factory.mktemp("p")
    (folder / temp).mkdir()
    (folder / "pebble.py").write_text("raise SystemExit(1)")
    code = "from blogspider.workers import ProcessPool; pool = ProcessPool(1, preload=()); "
    code += "print(pool.submit(60, abs, -1).result()); pool.close()"
    env = os.environ | {"TMPDIR": str(folder / temp), "PYTHONSAFEPATH": ""}
    done = subprocess.run([sys.executable, "-P", "-c", code], env=env, cwd=folder, capture_output=True)
    assert (done.stdout, done.stderr) == (b"1\n", b"")
