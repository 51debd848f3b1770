"""Time digests through the API and the command line, on the collection that your settings name."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.measure import BLOGSPIDER, parser_for


def seconds(action: Callable[[], object], runs: int) -> float:
    """The median, after one run to warm up."""
    times = []
    for _ in range(1 + runs):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("topics", nargs="+", metavar="TOPIC")
    parser.add_argument("--days", type=int, default=7)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    direct = build_opener(ProxyHandler({}))
    with subprocess.Popen([*BLOGSPIDER, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().split()[2]

            def ask(path: str, **parameters: object) -> None:
                direct.open(f"{url}api/{path}?{urlencode(parameters, doseq=True)}").read()

            def command(*topics: str) -> None:
                subprocess.run(
                    [*BLOGSPIDER, "news", *topics, f"--days={args.days}"], capture_output=True, check=True
                )

            first, news = args.topics[0], partial(ask, "news", days=args.days)
            for name, action in {
                "API, a search for comparison": partial(ask, "search", q=first),
                "API, one topic": partial(news, q=first),
                "API, one topic as Atom": partial(news, q=first, format="atom"),
                "API, all topics": partial(news, q=args.topics),
                "command, all topics": partial(command, *args.topics),
                "command, the whole collection": command,
            }.items():
                print(f"{name}: {seconds(action, args.runs):.3f} s", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
