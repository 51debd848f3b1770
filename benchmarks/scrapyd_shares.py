"""Two shares as jobs of a Scrapyd on loopback. One is killed half-way and scheduled again.

The exit status is 1 unless their posts equal a single worker's. It needs: pip install scrapyd
"""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from benchmarks import synthetic
from benchmarks.measure import parser_for
from benchmarks.scratch import scratch_collection
from benchmarks.synthetic_web import pages_of
from benchmarks.two_machines import blogspider
from blogspider.crawl.limits import Share
from blogspider.engine.process import free_port
from blogspider.sample.proxy import serve

CONFIGURATION = """[settings]
blogspider = blogspider.settings
[scrapyd]
bind_address = 127.0.0.1
http_port = %d
poll_interval = 0.2
"""


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 600
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if condition():
                return
        time.sleep(0.1)
    sys.exit("Scrapyd's jobs did not get there within ten minutes.")


def under_scrapyd(env: dict[str, str], seeds: Path, is_half_way: Callable[[], bool]) -> None:
    port = free_port()
    (seeds.parent / "scrapy.cfg").write_text(CONFIGURATION % port)
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)

    def schedule(share: str) -> str:
        job = {"project": "blogspider", "spider": "blogs", "setting": "DOWNLOAD_DELAY=0.1"}
        return str(
            api.post(
                "/schedule.json", data=job | {"seeds": str(seeds), "depth": "0", "worker": share}
            ).json()["jobid"]
        )

    def jobs(state: str) -> Any:
        return api.get("/listjobs.json", params={"project": "blogspider"}).json()[state]

    command = [str(Path(sys.executable).with_name("scrapyd")), "--pidfile="]
    with subprocess.Popen(command, env=env, cwd=seeds.parent, stdout=subprocess.DEVNULL) as daemon:
        try:
            wait_for(lambda: api.get("/daemonstatus.json"))
            _, victim = schedule("1/2"), schedule("2/2")
            wait_for(is_half_way)
            os.kill(next(job["pid"] for job in jobs("running") if job["id"] == victim), signal.SIGKILL)
            schedule("2/2")
            wait_for(lambda: len(jobs("finished")) == 3)
        finally:
            daemon.terminate()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--blogs", type=int, default=30, help="of 20 posts on average (default 30)")
    blogs = parser.parse_args().blogs
    page_at, asked = pages_of(synthetic.Collection(blogs, 20 * blogs)), []
    with (
        serve(lambda url: asked.append(url) or page_at(url)) as proxy,
        scratch_collection() as (_, alone),
        scratch_collection() as (_, shared),
    ):
        seeds = Path(shared["BLOGSPIDER_HOME"], "seeds.txt")
        seeds.write_text("\n".join(map(synthetic.home, range(blogs))))
        blogspider(alone | proxy, "run", str(seeds), "--depth", "0", "--delay", "0")
        clean, theirs = len(asked), sum(map(Share(2, 2).owns, asked))
        asked.clear()
        under_scrapyd(shared | proxy, seeds, lambda: sum(map(Share(2, 2).owns, list(asked))) > theirs / 2)
        posts = blogspider(shared, "export", "posts")
        is_equal = posts == blogspider(alone, "export", "posts")
    relation = "equal to" if is_equal else "DIFFERENT from"
    print(f"{len(posts.splitlines()):,} posts, {relation} a single worker's.")
    print(f"{len(asked):,} requests with the kill, against {clean:,}.")
    sys.exit(not is_equal)


if __name__ == "__main__":
    main()
