"""A Dask scheduler and workers on loopback, and a way to tell whether two rankings are the same."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from distributed import Client

from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.visibility import Visibility

CHECKED_TOPICS = 20


class DaskCluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


class Digest(NamedTuple):
    documents: str
    scores: str  # The engine does not give back all scores, so these are those of the leading topics.

    def __str__(self) -> str:
        return _hashed(self)[:8]


@contextmanager
def dask_on_loopback(workers: int) -> Iterator[DaskCluster]:
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        file = Path(folder, "scheduler.json")
        env = os.environ | {
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "DASK_TEMPORARY_DIRECTORY": folder,
            "MALLOC_TRIM_THRESHOLD_": "65536",  # As a nanny sets it. Without one, a killed worker stays dead.
        }

        def start(role: str, *options: str) -> subprocess.Popen[bytes]:
            on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", role, "--scheduler-file", file, *on_loopback, *options]
            process = stack.enter_context(subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        while not (file.exists() and file.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise RuntimeError("The Dask scheduler did not start.")
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        started = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield DaskCluster(address, scheduler, started)


def ranking_digest(store: Store) -> Digest:
    """Of all that the jobs write, but for the random name of the run."""
    store.refresh("blogs", "hosts", "topics", "terms")
    documents = 0
    for index, fields in (
        ("blogs", ("finding", *Visibility.__struct_fields__)),
        ("hosts", None),
        ("topics", None),
        ("terms", None),
    ):
        for hit in store.scan(index, fields=fields):
            source = {k: v for k, v in hit["_source"].items() if k not in ("edition", "inputs", "statistics")}
            documents ^= int(_hashed([index, hit["_id"], source]), 16)
    leading = {"query": {"exists": {"field": "term"}}, "sort": [{"posts": "desc"}, {"term": "asc"}]}
    scores = [
        [(hit["_id"], hit["_score"]) for hit in _best_blogs(store, f"{field}.{topic['_source']['term']}")]
        for topic in store.search("terms", leading | {"size": CHECKED_TOPICS})["hits"]["hits"]
        for field in ("trank", "share", "character")
    ]
    return Digest(f"{documents:x}", _hashed(scores))


def _best_blogs(store: Store, feature: str) -> list[Json]:
    query = {"rank_feature": {"field": feature, "linear": {}}}
    body = {"query": query, "sort": [{"_score": "desc"}, {"key": "asc"}], "size": 100, "_source": False}
    return store.search("topics", body)["hits"]["hits"]


def _hashed(value: object) -> str:
    return hashlib.sha1(msgspec.json.encode(value, order="sorted")).hexdigest()
