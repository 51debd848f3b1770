"""Time `blogspider discover --from LIST --all`, from feeds to ranked blogs, beside a baseline command.

It has the default pauses and no encoder. The engine is up beforehand, and each run starts with no indices.
Use only feeds that you serve yourself, for example through http_proxy.
"""

import json
import subprocess

from benchmarks.baseline import add_baseline_arguments, times_as_fast
from benchmarks.measure import BLOGSPIDER, engine_cpu_seconds, measure, parser_for
from benchmarks.scratch import scratch_collection


def first_pass(feeds: str) -> float:
    with scratch_collection() as (store, env):
        before = engine_cpu_seconds(store)
        cost = measure(
            [*BLOGSPIDER, "discover", "--from", feeds, "--all"], env | {"BLOGSPIDER_MODEL": "none"}
        )
        engine = engine_cpu_seconds(store) - before
        status = json.loads(subprocess.check_output([*BLOGSPIDER, "status", "--json"], env=env))
    print(f"blogspider: {cost}, and {engine:.1f} s CPU in the engine")
    print(
        f"            {status['counts']['posts']:,} posts, {status['index_bytes'] / 1e6:,.0f} MB of indices, "
        f"{status['repository_bytes'] / 1e6:,.0f} MB of archives",
        flush=True,
    )
    return cost.seconds


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("feeds", metavar="LIST")
    add_baseline_arguments(parser, "feed reader")
    args = parser.parse_args()
    if ratio := times_as_fast(args, lambda: first_pass(args.feeds)):
        print(f"blogspider is {ratio:.2f} times as fast.")


if __name__ == "__main__":
    main()
