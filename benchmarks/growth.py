"""How rank time, memory, index size and query time grow from one synthetic collection to ten times that.

At scale 1 the first has 44,000 posts in 5,660 blogs, as in the TRank paper. The indices go into the engine
that your settings name, under prefixes of their own.
"""

import os
import tempfile
from pathlib import Path

from benchmarks import loading, query_speed, synthetic
from benchmarks.measure import BLOGSPIDER, measure, parser_for
from benchmarks.synthetic import Collection
from benchmarks.synthetic_web import pages_of
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.engine.node import LocalNode
from blogspider.index import schema
from blogspider.sample.proxy import serve

BLOGS, POSTS = 5660, 44_000
NEW_SHARE = 0.01
Figures = dict[str, float]


def grow(collection: Collection, keep: bool) -> Figures:
    news = collection.news(NEW_SHARE)
    with loading.loaded(collection, keep) as (store, env):
        loading.forget_ranking(store)
        loading.settle(store)
        full = measure([*BLOGSPIDER, "rank", "--full"], env)
        print(f"Ranked them in {full}.", flush=True)
        loading.settle(store)
        stats = store.request("GET", f"/{','.join(map(store.name, schema.definitions()))}/_stats/store")
        with query_speed.api(env) as ask:
            ours, plain = query_speed.compare(store, ask, synthetic.queries(), rounds=3)
        loading.add_news(store, collection, news)
        again = measure([*BLOGSPIDER, "rank"], env)
        loading.remove_news(store, collection, news)
        return {
            "blogs": collection.blogs,
            "posts": collection.posts,
            "links": store.count("links"),
            "full rank, s": full.seconds,
            "full rank, CPU s outside the engine": full.cpu_seconds,
            "full rank, largest process MB": full.largest_mb,
            "index size, MB": stats["_all"]["primaries"]["store"]["size_in_bytes"] / 1e6,
            "query, median ms": ours.median_ms,
            "query, 95th percentile ms": ours.p95_ms,
            "plain query, 95th percentile ms": plain.p95_ms,
            "blogs that get the 1% of new posts": len(news),
            "rank after them, s": again.seconds,
            "rank after them, % of a full rank": 100 * again.seconds / full.seconds,
        }


def crawl(collection: Collection) -> Figures:
    config = Config.from_env()
    with tempfile.TemporaryDirectory() as home, serve(pages_of(collection)) as proxy:
        env = {
            **os.environ,
            "BLOGSPIDER_HOME": home,
            "BLOGSPIDER_INDEX_PREFIX": f"benchmark-crawl-{collection.posts}",
            "ELASTICSEARCH_URL": config.cluster.url or LocalNode(config.home).start(),
        }
        seeds = Path(home, "seeds.txt")
        seeds.write_text("\n".join(map(synthetic.home, range(collection.blogs))))
        store = open_store(Config.from_env(env), write=True)
        try:
            cost = measure([*BLOGSPIDER, "run", str(seeds), "--depth", "0", "--delay", "0"], env | proxy)
            store.refresh("posts")
            found = store.count("posts")
        finally:
            schema.drop(store)
    return {
        "posts": collection.posts,
        "posts found": found,
        "crawl and rank, s": cost.seconds,
        "peak MB": cost.peak_mb,
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--scale", type=float, default=1, help="size of the first collection (default 1)")
    parser.add_argument("--factor", type=float, default=10, help="the second's, against it; 1 skips it")
    parser.add_argument("--words", type=int, default=150, help="mean length of a post (default 150)")
    parser.add_argument("--keep", action="store_true", help="leave the indices, for the next run to reuse")
    parser.add_argument("--crawl", action="store_true", help="instead, measure a crawl of them on loopback")
    args = parser.parse_args()
    scales = dict.fromkeys([args.scale, args.scale * args.factor])
    collections = [Collection(round(BLOGS * scale), round(POSTS * scale), args.words) for scale in scales]
    columns = [crawl(each) if args.crawl else grow(each, args.keep) for each in collections]
    for name, first in columns[0].items():
        cells = "".join(
            f"{c[name]:>12,}" if isinstance(first, int) else f"{c[name]:>12,.1f}" for c in columns
        )
        print(f"{name:<38}{cells}" + (f"   x{columns[1][name] / first:.1f}" if len(columns) > 1 else ""))


if __name__ == "__main__":
    main()
