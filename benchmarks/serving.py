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


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--clients", type=int, default=64, help="default 64")
    parser.add_argument("--queries", type=int, default=1000, help="default 1000")
    args = parser.parse_args()
    tags = {"tags": {"terms": {"field": "tags", "size": 2 * (WARM_UP + args.queries)}}}
    store = open_store(Config.from_env(), write=False)
    reply = store.search("posts", {"size": 0, "aggs": tags})
    store.request("POST", f"/{store.name('*')}/_cache/clear")  # Or a second run would repeat the first.
    queries = list(dict.fromkeys(tag["key"].lower() for tag in reply["aggregations"]["tags"]["buckets"]))
    timed, warming = queries[: args.queries], queries[args.queries :][:WARM_UP]
    command = [*BLOGSPIDER, "serve", "--port", "0"]
    with subprocess.Popen(command, env=os.environ, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url, process = server.stdout.readline().split()[2], psutil.Process(server.pid)
            asyncio.run(load(url, warming, args.clients))
            engine = engine_cpu_seconds(store)
            start, used = time.perf_counter(), sum(process.cpu_times()[:2])
            seconds = asyncio.run(load(url, timed, args.clients))
            rate, used = len(timed) / (time.perf_counter() - start), sum(process.cpu_times()[:2]) - used
            engine = engine_cpu_seconds(store) - engine
        finally:
            server.terminate()
    print(f"{args.clients} clients: {rate:.0f} queries a second, median {median(seconds):.2f} s")
    print(
        f"CPU a query: server {1000 * used / len(timed):.1f} ms, engine {1000 * engine / len(timed):.1f} ms"
    )


if __name__ == "__main__":
    main()
