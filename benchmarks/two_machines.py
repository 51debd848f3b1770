"""Two crawl workers against a two-node cluster, all on loopback.

It checks that they share no host, that their exports equal a single worker's, that search gives the same
answer with either node killed, and that a crawl outlasts a node. The exit status is 1 if any of that fails.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import synthetic
from benchmarks.measure import BLOGSPIDER, parser_for
from benchmarks.synthetic import Collection
from benchmarks.synthetic_web import pages_of
from blogspider.config import Cluster
from blogspider.engine import account, process
from blogspider.engine.install import install, shared_folder
from blogspider.errors import EngineError
from blogspider.index.clients import Client, connect
from blogspider.sample.proxy import serve

Environ = Mapping[str, str]


class TwoNodes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ports = {name: (process.free_port(), process.free_port()) for name in ("a", "b")}
        self.url = ",".join(f"http://127.0.0.1:{http}" for http, _ in self.ports.values())
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str) -> None:
        settings = {
            "cluster.name": self.folder.name,
            "node.name": name,
            "http.port": self.ports[name][0],
            "transport.port": self.ports[name][1],
            "discovery.seed_hosts": [f"127.0.0.1:{transport}" for _, transport in self.ports.values()],
            "cluster.initial_cluster_manager_nodes": list(self.ports),
        }
        self.running[name] = process.launch(
            install(), self.folder / name, settings, self.folder / f"{name}.log"
        )

    def kill(self, name: str) -> None:
        node = self.running.pop(name)
        node.kill()
        node.wait()

    def green(self) -> Client:
        """Wait until both nodes hold a copy of every shard."""
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            for name, node in self.running.items():
                if node.poll() is not None:
                    sys.exit(f"Node {name} ended: {process.failure(self.folder / f'{name}.log')}")
            with suppress(EngineError):
                client = connect(Cluster(self.url))
                client.request(
                    "GET", "/_cluster/health", None, {"wait_for_status": "green", "wait_for_nodes": "2"}
                )
                return client
            time.sleep(0.5)
        sys.exit("The cluster did not turn green.")

    def master(self) -> str:
        return str(self.green().request("GET", "/_cat/cluster_manager", None, {"format": "json"})[0]["node"])


@contextmanager
def two_nodes() -> Iterator[TwoNodes]:
    nodes = TwoNodes(account.make_public(shared_folder() / f"benchmark-{secrets.token_hex(4)}"))
    try:
        for name in nodes.ports:
            nodes.start(name)
        nodes.green()
        yield nodes
    finally:
        for name in list(nodes.running):
            nodes.kill(name)
        shutil.rmtree(nodes.folder)


def blogspider(env: Environ, *args: str) -> str:
    done = subprocess.run([*BLOGSPIDER, *args], env=env, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"blogspider {args[0]} failed:\n{done.stderr}")
    return done.stdout


def work(env: Environ, collection: Collection, share: str, hosts: set[str] | None = None) -> set[str]:
    """Crawl one share, from a third of the blogs as seeds. Return the hosts that it asked."""
    page_at, hosts = pages_of(collection), set() if hosts is None else hosts

    def noting(url: str) -> str | None:
        hosts.add(urlsplit(url).netloc)
        return page_at(url)

    seeds = map(synthetic.home, range(0, collection.blogs, 3))
    options = ["--delay", "0", "--depth", "1", "--max-new-blogs", "1000000", "--worker", share]
    with tempfile.TemporaryDirectory() as home, serve(noting) as proxy:
        blogspider({**env, **proxy, "BLOGSPIDER_HOME": home}, "run", *seeds, *options)
    return hosts


def checks(nodes: TwoNodes, collection: Collection) -> Iterator[tuple[bool, str]]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("ELASTICSEARCH_")}
    env |= {"ELASTICSEARCH_URL": nodes.url, "BLOGSPIDER_INDEX_SHARDS": "2", "BLOGSPIDER_INDEX_REPLICAS": "1"}
    alone, together = (env | {"BLOGSPIDER_INDEX_PREFIX": prefix} for prefix in ("alone", "together"))
    everyone = work(alone, collection, "1/1")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda share: work(together, collection, share), ["1/2", "2/2"])
    yield not first & second, f"the workers asked {len(first)} and {len(second)} hosts, none of them twice"
    yield first | second == everyone, f"those are the {len(everyone)} hosts that a single worker asked"
    for what in ("posts", "blogs"):
        export = blogspider(together, "export", what)
        same = export == blogspider(alone, "export", what)
        yield (
            bool(export) and same,
            f"the export of {len(export.splitlines()):,} {what} equals a single worker's",
        )

    query = synthetic.queries()[0]
    expected = blogspider(together, "search", query)
    for role in ("other node", "master"):
        master = nodes.master()
        (victim,) = (name for name in nodes.ports if (name == master) == (role == "master"))
        nodes.kill(victim)
        at_once = blogspider(together, "search", query)
        time.sleep(10)  # By now the survivor knows that it is alone.
        same = at_once == blogspider(together, "search", query) == expected
        yield "http://" in expected and same, f"search gives the same answer with the {role} killed"
        nodes.start(victim)

    (victim,) = set(nodes.ports) - {nodes.master()}
    bereft, asked = env | {"BLOGSPIDER_INDEX_PREFIX": "bereft"}, set[str]()
    with ThreadPoolExecutor() as pool:
        crawl = pool.submit(work, bereft, collection, "1/1", asked)
        while len(asked) < len(everyone) / 2 and not crawl.done():
            time.sleep(0.05)
        nodes.kill(victim)
        crawl.result()
    same = blogspider(bereft, "export", "posts") == blogspider(alone, "export", "posts")
    yield same, "a crawl gives the same posts with the other node killed half-way"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--blogs", type=int, default=120, help="of eight posts on average (default 120)")
    blogs = parser.parse_args().blogs
    failed = False
    with two_nodes() as nodes:
        for passed, claim in checks(nodes, Collection(blogs, 8 * blogs)):
            print("ok    " if passed else "FAILED", claim, flush=True)
            failed |= not passed
    sys.exit(failed)


if __name__ == "__main__":
    main()
