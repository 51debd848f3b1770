"""Time `blogspider run SEEDS --depth 0 --delay 0` beside a baseline command, and print the ratio.

The engine is up beforehand, and each run starts with no indices and an empty repository. There is no pause
between requests, so use only seeds that you serve yourself, for example through http_proxy.
"""

import os
import secrets
import shlex
import tempfile
from statistics import median

from benchmarks.measure import BLOGSPIDER, Cost, engine_cpu_seconds, measure, parser_for
from blogspider.config import Config
from blogspider.engine import attach
from blogspider.engine.node import LocalNode
from blogspider.index import schema


def crawl(seeds: str) -> Cost:
    config = Config.from_env()
    with tempfile.TemporaryDirectory() as home:
        env = {
            **os.environ,
            "BLOGSPIDER_HOME": home,
            "BLOGSPIDER_INDEX_PREFIX": f"benchmark-crawl-{secrets.token_hex(4)}",
            "ELASTICSEARCH_URL": config.cluster.url or LocalNode(config.home).start(),
        }
        store = attach(Config.from_env(env))
        try:
            before = engine_cpu_seconds(store)
            cost = measure([*BLOGSPIDER, "run", seeds, "--depth", "0", "--delay", "0"], env)
            engine = engine_cpu_seconds(store) - before
            store.refresh("pages", "posts")
            pages, posts = store.count("pages"), store.count("posts")
        finally:
            schema.drop(store)
    print(f"blogspider: {cost}, and {engine:.1f} s CPU in the engine", flush=True)
    print(
        f"            {pages:,} addresses ({pages / cost.seconds:.0f} a second), {posts:,} posts", flush=True
    )
    return cost


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("seeds", metavar="SEEDS")
    parser.add_argument("--baseline", metavar="COMMAND", help="another crawler's command line; it runs once")
    parser.add_argument(
        "--runs", type=int, default=3, help="runs of blogspider; the median counts (default 3)"
    )
    args = parser.parse_args()
    ours = median(crawl(args.seeds).seconds for _ in range(args.runs))
    if args.baseline:
        baseline = measure(shlex.split(args.baseline))
        print(f"baseline:   {baseline}")
        print(f"blogspider takes 1/{baseline.seconds / ours:.1f} of the baseline's time.")


if __name__ == "__main__":
    main()
