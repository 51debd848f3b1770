"""Time the directory of topics and `export site`, on the ranked collection that your settings name.

It also gives the share of the English blogs with ten posts that are in some topic.
"""

import random
import subprocess
import tempfile
import time
from statistics import median

import httpx
import psutil

from benchmarks.measure import BLOGSPIDER, engine_cpu_seconds, measure, parser_for
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.store import Store
from search_ui.directory.listing import keys_of

COUNTED = {"bool": {"filter": [{"term": {"language": "en"}}, {"range": {"post_count": {"gte": 10}}}]}}


def browse(store: Store, api: httpx.Client, server: psutil.Process) -> list[tuple[str, str]]:
    """Returns the placements: each topic's name with each of its blogs' keys."""
    start, ours, engines = time.perf_counter(), sum(server.cpu_times()[:2]), engine_cpu_seconds(store)
    while (reply := api.get("directory")).json().get("error") == "not_ready":
        pass  # The server holds each request for a while.
    taken = time.perf_counter() - start
    ours, engines = sum(server.cpu_times()[:2]) - ours, engine_cpu_seconds(store) - engines
    print(f"The first request: {taken:.1f} s; CPU: server {ours:.1f} s, engine {engines:.1f} s")
    print(
        f"Later ones: {1000 * median(api.get('directory').elapsed.total_seconds() for _ in range(20)):.0f} ms"
    )
    groups = reply.raise_for_status().json()["groups"]
    topics = [topic for group in groups for topic in group["topics"]]
    placements, seconds = [], []
    for topic in topics:
        keys: list[str] = []
        for page in range(1, topic["blogs"] + 1):
            reply = api.get("directory/topic", params={"topic": topic["slug"], "page": page})
            seconds.append(reply.elapsed.total_seconds())
            keys += (blog["key"] for blog in reply.json()["blogs"])
            if len(keys) >= topic["blogs"]:
                break
        placements += ((topic["name"], key) for key in keys)
    print(f"A topic's page: {1000 * median(seconds):.0f} ms")
    print(f"{len(groups)} groups, {len(topics)} topics, {len(placements):,} placements")
    return placements


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sample", type=int, default=0, metavar="N", help="print N random placements")
    sample = parser.parse_args().sample
    store = open_store(Config.from_env(), write=False)
    with subprocess.Popen([*BLOGSPIDER, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2]
            with httpx.Client(base_url=f"{url}api/", timeout=60, trust_env=False) as api:
                placements = browse(store, api, psutil.Process(server.pid))
        finally:
            server.terminate()
    counted = set(keys_of(store, COUNTED))
    placed = counted & {key for _, key in placements}
    print(f"In some topic: {len(placed):,} of {len(counted):,} English blogs with ten posts")
    for name, key in random.Random(0).sample(placements, sample):
        print(name, key, sep="\t")

    engines = engine_cpu_seconds(store)
    with tempfile.TemporaryDirectory() as folder:
        cost = measure([*BLOGSPIDER, "export", "site", folder])
    print(f"export site: {cost}; the engine took {engine_cpu_seconds(store) - engines:.0f} s CPU")


if __name__ == "__main__":
    main()
