"""Load the API with many clients, none of which repeats another's query.

It uses the collection that your settings name, and its commonest tags as the queries. The CPU time for a
query is given too, since other work on the machine disturbs that least.
"""

import asyncio
import os
import subprocess
import time
from collections.abc import Sequence
from statistics import median

import aiohttp
import psutil

from benchmarks.measure import BLOGSPIDER, engine_cpu_seconds, parser_for
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.index.store import Store

WARM_UP = 300


async def load(url: str, queries: Sequence[str], clients: int) -> list[float]:
    """The seconds that each answer took."""
    waiting, seconds = iter(queries), []

    async def client(session: aiohttp.ClientSession) -> None:
        for query in waiting:
            start = time.perf_counter()
            async with session.get(f"{url}api/search", params={"q": query}, raise_for_status=True) as reply:
                await reply.read()
            seconds.append(time.perf_counter() - start)

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(client(session) for _ in range(clients)))
    return seconds


def timed(url: str, queries: Sequence[str], clients: int) -> float:
    """Prints the rate and returns it."""
    start = time.perf_counter()
    seconds = asyncio.run(load(url, queries, clients))
    rate = len(queries) / (time.perf_counter() - start)
    print(f"{rate:.0f} queries a second, median {median(seconds):.2f} s", end="")
    return rate


def run_once(store: Store, warming: Sequence[str], queries: Sequence[str], clients: int) -> float:
    """With a new server and empty caches, or a second run would repeat the first."""
    store.request("POST", f"/{store.name('*')}/_cache/clear")
    command = [*BLOGSPIDER, "serve", "--port", "0"]
    with subprocess.Popen(command, env=os.environ, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url, process = server.stdout.readline().split()[2], psutil.Process(server.pid)
            asyncio.run(load(url, warming, clients))
            before = sum(process.cpu_times()[:2]), engine_cpu_seconds(store)
            rate = timed(url, queries, clients)
            after = sum(process.cpu_times()[:2]), engine_cpu_seconds(store)
        finally:
            server.terminate()
    ours, engines = (1000 * (end - start) / len(queries) for start, end in zip(before, after, strict=True))
    print(f"; CPU a query: server {ours:.1f} ms, engine {engines:.1f} ms", flush=True)
    return rate


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--clients", type=int, default=64, help="default 64")
    parser.add_argument("--queries", type=int, default=1000, help="in each run; default 1000")
    parser.add_argument("--runs", type=int, default=6, help="default 6, as Java speeds up for the first few")
    parser.add_argument("--baseline", metavar="URL", help="another server of the same blogs; it runs once")
    args = parser.parse_args()
    tags = {"tags": {"terms": {"field": "tags", "size": 2 * (WARM_UP + args.queries)}}}
    store = open_store(Config.from_env(), write=False)
    reply = store.search("posts", {"size": 0, "aggs": tags})
    labels = list(dict.fromkeys(tag["key"].lower() for tag in reply["aggregations"]["tags"]["buckets"]))
    queries, warming = labels[: args.queries], labels[args.queries :][:WARM_UP]
    rates = [run_once(store, warming, queries, args.clients) for _ in range(args.runs)]
    if args.baseline:
        url = args.baseline.rstrip("/") + "/"
        asyncio.run(load(url, warming, args.clients))
        baseline = timed(url, queries, args.clients)
        print(
            f" for the baseline. The runs are {', '.join(f'{r / baseline:.2f}' for r in rates)} times that."
        )


if __name__ == "__main__":
    main()
