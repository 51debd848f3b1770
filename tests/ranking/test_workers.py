"""The rank jobs on other processes: the same answers, also when a worker is killed."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.dask_cluster import dask_on_loopback, ranking_digest
from blogspider.errors import BadInput, BlogspiderError, EngineError
from rank_jobs import topics, trust
from rank_jobs.workers import IN_PROCESS, LocalWorkers, open_workers, partitioned, partitions
from rank_jobs.workers.cluster import DaskWorkers
from tests.ranking.collection import blog, filler, load, others, post
from tests.ranking.tasks import die_once, refuse

SUBJECTS = ["파이썬 python", "green tea", "프로야구 야구", "sourdough bread"]


def writing(number):
    subject = SUBJECTS[number % len(SUBJECTS)]
    posts = [post(subject, f"{subject} {filler(number * 10 + n)}", tags=[subject]) for n in range(4)]
    return blog(f"b{number}", posts + others(number, 2))


@pytest.fixture(scope="module")
def dask_address():
    with dask_on_loopback(workers=2) as cluster:
        yield cluster.address


@pytest.fixture(params=["local", "dask"])
def workers(request):
    on_dask = request.param == "dask"
    with closing(
        DaskWorkers(request.getfixturevalue("dask_address")) if on_dask else LocalWorkers(2)
    ) as some:
        yield some


def test_answers_are_the_same_wherever_the_partitions_run(store, config, workers, monkeypatch):
    def ranked(by):
        anchors = trust.run(store, config, by, full=True).anchors
        assert topics.run(store, topics.Settings(), anchors, by, full=True).scored == 12
        return ranking_digest(store)

    load(store, map(writing, range(12)))
    in_one_partition = ranked(IN_PROCESS)
    monkeypatch.setattr(partitions, "POSTS_A_PARTITION", 12)
    here = ranked(IN_PROCESS)
    monkeypatch.setattr(trust.job, "LARGE_COLLECTION", 0)
    assert ranked(workers) == here
    assert here.scores == in_one_partition.scores


def test_a_killed_worker_costs_only_time(workers, tmp_path):
    held = workers.hold(abs, range(-8, 0))
    assert list(workers.map(partial(die_once, tmp_path / "died", 3), held)) == list(range(8, 0, -1))
    assert (tmp_path / "died").exists()


def test_a_workers_error_reaches_the_caller_as_it_is(workers):
    with pytest.raises(EngineError, match="no room") as raised:
        list(workers.map(refuse, range(8)))
    assert raised.value.status == 429


def test_a_task_that_always_kills_its_worker_ends_the_job():
    with closing(LocalWorkers(1)) as workers, pytest.raises(BlogspiderError, match="keep being killed"):
        list(workers.map(signal.raise_signal, [signal.SIGKILL] * 8))


def test_a_few_tasks_start_no_process():
    with closing(LocalWorkers(2)) as workers:
        assert set(workers.map(lambda _: os.getpid(), range(4))) == {os.getpid()}


def test_workers_and_their_files_do_not_outlive_a_killed_job(tmp_path):
    code = "import time, rank_jobs.workers as w; "
    code += "[print(flush=True) for _ in w.LocalWorkers(2).map(time.sleep, [0] + [600] * 7)]"
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, env=env) as job:
        job.stdout.readline()
        children = psutil.Process(job.pid).children()
        job.kill()
        job.stdout.read()  # It ends when the last process that shares it has.
    assert children and not list(tmp_path.iterdir())


def test_a_scheduler_address_without_dask_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "rank_jobs.workers.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(BadInput, match=r"\[cluster\]"):
        open_workers({"DASK_SCHEDULER_ADDRESS": "tcp://127.0.0.1:8786"})


def test_an_address_that_is_no_schedulers_is_named():
    with pytest.raises(BlogspiderError, match="No Dask scheduler answers at nonsense://"):
        open_workers({"DASK_SCHEDULER_ADDRESS": "nonsense://"})


@given(st.lists(st.integers(0, 3000)))
def test_partitions_keep_the_order_and_the_size(sizes):
    found = partitioned(SimpleNamespace(post_count=size) for size in sizes)
    assert [each.post_count for some in found for each in some] == sizes
    assert all(
        len(some) == 1 or sum(b.post_count for b in some) <= partitions.POSTS_A_PARTITION for some in found
    )
