"""What `blogspider run SEEDS`, with default settings, has made searchable after some minutes.

The crawl is then killed, so nothing is ranked afterwards. Use only seeds that you serve yourself, for
example through http_proxy.
"""

import subprocess
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import BLOGSPIDER, parser_for
from benchmarks.scratch import scratch_collection
from blogspider.model.urls import operator_of


def politeness(log: Path) -> str:
    times = defaultdict(list)
    for line in log.read_text().splitlines():
        moment, _, host, *_ = line.split("\t")
        times[operator_of(host)].append(float(moment))
    gaps = [later - earlier for each in times.values() for earlier, later in pairwise(sorted(each))]
    return (
        f"{sum(map(len, times.values())):,} requests to {len(times)} operators. The shortest gap between "
        f"two to one operator was {min(gaps):.2f} s, and {sum(gap < 1 for gap in gaps)} were under a second."
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("seeds", metavar="SEEDS")
    parser.add_argument("--minutes", type=float, default=6, help="(default 6)")
    parser.add_argument("--log", type=Path, help="the proxy's log: time, status and host, between tabs")
    parser.add_argument("--score", metavar="COMMAND", help="a shell command to run on the collection then")
    args = parser.parse_args()
    with scratch_collection() as (store, env):
        with subprocess.Popen([*BLOGSPIDER, "run", args.seeds], env=env) as crawl:
            time.sleep(args.minutes * 60)
            crawl.kill()
        store.refresh("posts")
        print(
            f"{store.count('topics'):,} blogs can be found, and {store.count('posts'):,} posts are indexed."
        )
        if args.log:
            print(politeness(args.log), flush=True)
        if args.score:
            subprocess.run(args.score, shell=True, env=env, check=False)


if __name__ == "__main__":
    main()
