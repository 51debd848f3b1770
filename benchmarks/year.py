"""A year of daily refreshes, in one process as under `refresh --watch`, with the clock moved on each day.

The generated blogs post, edit, delete, break down and move, and every page has a nonce. The exit status is 1
if the index ever lacks a post that it has had and that its author has not deleted, or is wrong at the end.
It needs: pip install time-machine
"""

import contextlib
import datetime
import io
import os
import random
import secrets
import sys
from pathlib import Path

import psutil
import time_machine
from msgspec.structs import replace

from benchmarks import synthetic
from benchmarks.measure import parser_for
from benchmarks.scratch import scratch_collection
from benchmarks.synthetic_web import feed_of, site_of
from blogspider.cli.main import main as blogspider
from blogspider.index.store import Store
from blogspider.sample.proxy import serve

FEED_LENGTH = 5
DAILY = {"post": 0.15, "edit": 0.03, "delete": 0.005, "outage": 0.01, "move": 0.001}  # For each blog.
NOTICE = '<html><title>Back soon</title><meta name="robots" content="noindex"><p>Maintenance.</p></html>'
HOTEL = '<html><meta http-equiv="refresh" content="0; url=%s"></html>'


class Web:
    def __init__(self, blogs: int) -> None:
        collection = synthetic.Collection(blogs, 8 * blogs, words=60)
        self.unwritten = [collection.blog(number, 200).posts[-200:] for number in range(blogs)]
        self.blogs = [replace(collection.blog(number), links=[]) for number in range(blogs)]
        self.outages: dict[int, tuple[int, str | None]] = {}  # Days left, and what every address answers.
        self.former: dict[str, int] = {}
        self.events = dict.fromkeys(DAILY, 0)
        self.dice = random.Random(0)

    def page_at(self, url: str) -> str | None:
        home = "/".join(url.split("/")[:3]) + "/"
        if url.endswith("robots.txt"):
            return None
        if home in self.former:
            return HOTEL % url.replace(home, self.blogs[self.former[home]].url)
        for number, blog in enumerate(self.blogs):
            if blog.url == home:
                if number in self.outages:
                    return self.outages[number][1]
                if url.endswith("feed.xml"):
                    return feed_of(replace(blog, posts=blog.posts[-FEED_LENGTH:]))
                page = site_of(blog, f"{home}feed.xml").get(url)
                return page and f"{page}<!-- {secrets.token_hex(8)} -->"
        return None

    def live_a_day(self, today: datetime.datetime, *, is_calm: bool) -> None:
        self.outages = {number: (days - 1, page) for number, (days, page) in self.outages.items() if days > 1}
        for number, blog in enumerate([] if is_calm else self.blogs):
            happening = {name for name, chance in DAILY.items() if self.dice.random() < chance}
            for name in happening:
                self.events[name] += 1
            if "post" in happening:
                post = self.unwritten[number].pop()
                url = blog.url + post.url.split("/", 3)[3]
                blog.posts.append(replace(post, url=url, published=today.isoformat(timespec="seconds")))
            if "edit" in happening:
                self.dice.choice(blog.posts).text += f" Edited{self.events['edit']}."
            if "delete" in happening and len(blog.posts) > FEED_LENGTH:
                blog.posts.remove(self.dice.choice(blog.posts))
            if "outage" in happening and number not in self.outages:
                stranger = self.blogs[number - 1].url
                self.outages[number] = (
                    self.dice.randint(1, 5),
                    self.dice.choice([None, NOTICE, HOTEL % stranger]),
                )
            if "move" in happening:
                old, blog.url = blog.url, f"http://moved{self.events['move']}.example/"
                self.former[old] = number
                for post in blog.posts:
                    post.url = post.url.replace(old, blog.url)

    def texts(self) -> dict[str, str]:
        return {post.url.rpartition("/")[2]: post.text for blog in self.blogs for post in blog.posts}


def indexed(store: Store) -> dict[str, str]:
    store.refresh("posts")
    posts = (hit["_source"] for hit in store.scan("posts", fields=["url", "text"]))
    return {post["url"].rpartition("/")[2]: post["text"] for post in posts}


def quietly(*command: str) -> None:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as messages:
        status = blogspider(command)
    if status:
        sys.exit(messages.getvalue())


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.glob("*.warc.gz")) / 1e6


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--blogs", type=int, default=8, help="(default 8)")
    parser.add_argument("--days", type=int, default=365, help="of which the last 40 are calm (default 365)")
    args = parser.parse_args()
    web, had, lost = Web(args.blogs), set(), set()
    with scratch_collection() as (store, env), serve(web.page_at) as proxy:
        os.environ.update(env | proxy | {"BLOGSPIDER_MODEL": "none", "BLOGSPIDER_CRAWL_PROCESSES": "1"})
        folder, start = Path(env["BLOGSPIDER_HOME"], "repository"), datetime.datetime.now(datetime.UTC)
        quietly("run", *(blog.url for blog in web.blogs), "--depth", "0", "--delay", "0")
        print("  day  posts  archive kB a post  memory MB")
        for day in range(1, args.days + 1):
            today = start + datetime.timedelta(days=day)
            web.live_a_day(today, is_calm=day > args.days - 40)
            with time_machine.travel(today):
                quietly("refresh", "--delay", "0")
            posts = indexed(store)
            had |= posts.keys()
            lost |= (had & web.texts().keys()) - posts.keys()
            if day % 73 == 0 or day == args.days:
                memory = psutil.Process().memory_info().rss / 1e6
                print(
                    f"{day:5} {len(posts):6} {1000 * megabytes(folder) / len(posts):18.2f} {memory:10.0f}",
                    flush=True,
                )
        with time_machine.travel(today):
            quietly("compact")
            quietly("reindex")
        is_right = posts == web.texts() == indexed(store)
        print(f"Compacted: {1000 * megabytes(folder) / len(posts):.2f} kB a post. Events: {web.events}.")
    print(f"Posts ever lost: {len(lost)}.")
    print(f"At the end, and after a rebuild, the index is {'right' if is_right else 'WRONG'}.")
    sys.exit(bool(lost) or not is_right)


if __name__ == "__main__":
    main()
