"""Small blogs that a test can put on the loopback web and then change."""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from html import escape
from pathlib import Path

from blogspider.index import bulk
from blogspider.model.clock import iso

WORDS = (
    "river stone garden winter bread engine harbour lantern meadow copper violin orchard thunder "
    "pencil saddle marble forest kettle island ribbon canyon tunnel whistle blanket compass feather"
)


def prose(seed, words=70):
    dice = random.Random(seed)
    return " ".join(
        " ".join(dice.choices(WORDS.split(), k=10)).capitalize() + "." for _ in range(words // 10)
    )


@dataclass
class Entry:
    slug: str
    title: str
    day: date
    text: str
    links: dict = field(default_factory=dict)  # Address: anchor text.
    edits: int = 0


class Site:
    """An hAtom blog with a paged home page and, unless told otherwise, an Atom feed of its latest posts."""

    def __init__(
        self,
        web,
        home,
        posts=3,
        feed=True,
        feed_length=10,
        links=None,
        same_as=None,
        whole=False,
        paged=False,
    ):
        """`same_as` is the home of a blog with the same posts. The feed can be `whole` and `paged`."""
        self.whole, self.paged = whole, paged
        self.author = same_as or home
        self.web, self.home, self.feed_length = web, home, feed_length
        self.feed = home + "feed.xml" if feed else None
        self.entries = []
        self._served = set()
        for number in range(posts):
            self.add(f"note-{number}", links=links if number == 0 else None, publish=False)
        self.publish()

    def add(self, slug, links=None, publish=True):
        day = date(2020, 1, 1) + timedelta(days=7 * len(self.entries))
        title = f"On the {slug.replace('-', ' ')}"
        self.entries.append(Entry(slug, title, day, prose(self.author + slug), links or {}))
        if publish:
            self.publish()
        return self.entries[-1]

    def url(self, entry):
        return f"{self.home}{entry.day:%Y/%m}/{entry.slug}/"

    @property
    def urls(self):
        return sorted(map(self.url, self.entries))

    def publish(self):
        newest = self.entries[::-1]
        pages = {self.url(entry): self._post(entry) for entry in newest}
        for start in range(0, max(1, len(newest)), 20):
            number = start // 20 + 1
            older = f'<a href="{self.home}page/{number + 1}/">Older</a>' if start + 20 < len(newest) else ""
            items = "".join(
                f'<li><a href="{self.url(e)}">{escape(e.title)}</a></li>' for e in newest[start:][:20]
            )
            address = self.home if number == 1 else f"{self.home}page/{number}/"
            pages[address] = self._page("Field Notes", f"<ul>{items}</ul>{older}")
        starts = range(0, max(1, len(newest)), self.feed_length) if self.feed else []
        for start in starts if self.paged else starts[:1]:
            older = self.paged and start != starts[-1] and f"{self.feed}?from={start + self.feed_length}"
            pages[f"{self.feed}?from={start}" if start else self.feed] = self._atom(
                newest[start:][: self.feed_length], older
            )
        self.take_down()
        self.web.pages.update(pages)
        self._served = set(pages)

    def take_down(self):
        for address in self._served:
            self.web.pages.pop(address, None)

    def _page(self, title, main):
        feed = f'<link rel="alternate" type="application/atom+xml" href="{self.feed}">' if self.feed else ""
        return (
            f'<!doctype html><html lang="en"><head><title>{escape(title)}</title>{feed}</head><body>'
            f'<header><a rel="home" href="{self.home}">Field Notes</a></header>'
            f"<main>{main}</main></body></html>"
        )

    def _post(self, entry):
        links = "".join(f' See <a href="{url}">{text}</a> for more.' for url, text in entry.links.items())
        return self._page(
            f"{entry.title} | Field Notes",
            f'<article class="hentry"><h1 class="entry-title">{escape(entry.title)}</h1>'
            f'<time class="published" datetime="{entry.day}T09:00:00Z">{entry.day}</time>'
            f'<div class="entry-content"><p>{entry.text}{links}</p></div>'
            f'<footer><a rel="tag" href="{self.home}tag/walking/">walking</a></footer></article>',
        )

    def _atom(self, entries, older):
        items = "".join(
            f'<entry><id>{self.url(e)}</id><title>{escape(e.title)}</title><link href="{self.url(e)}"/>'
            f"<published>{e.day}T09:00:00Z</published><updated>{e.day}T09:{e.edits:02}:00Z</updated>"
            + (f'<content type="html">{escape(f"<p>{e.text}</p>")}</content>' if self.whole else "")
            + "</entry>"
            for e in entries
        )
        items += f'<link rel="next" href="{older}"/>' if older else ""
        return (
            '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">'
            f'<title>Field Notes</title><link href="{self.home}"/>{items}</feed>'
        )


def exported(cli, what="posts"):
    return [json.loads(line) for line in cli("export", what, check=True).stdout.splitlines()]


def post_urls(cli):
    return sorted(post["url"] for post in exported(cli))


def crawl(cli, *seeds, depth=0, options=(), check=True):
    return cli("run", *seeds, "--depth", depth, "--delay", 0, *options, check=check)


def start(env, *args):
    """blogspider in the background, where Ctrl-C works even if whatever started the tests ignores it."""
    return subprocess.Popen(
        [sys.executable, "-m", "blogspider", *map(str, args)],
        env=env,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def with_startup_code(env, tmp_path, code):
    """Have every Python process that the command starts run `code` first."""
    (tmp_path / "sitecustomize.py").write_text(code)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), env.get("PYTHONPATH")]))


def refresh(cli):
    return cli("refresh", "--all", "--delay", 0, check=True)


def blog_document(store, key="a.example"):
    return store.get("blogs", bulk.doc_id(key))


def days_ago(days):
    return iso(datetime.now(UTC) - timedelta(days=days))


def scrapy(env, *args, **options):
    command = [sys.executable, "-m", "scrapy", *map(str, args), "-s", "DOWNLOAD_DELAY=0"]
    env = {"SCRAPY_SETTINGS_MODULE": "blogspider.settings"} | env
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, **options)


def archived_bytes(env):
    return b"".join(
        gzip.decompress(path.read_bytes()) for path in Path(env["BLOGSPIDER_HOME"]).rglob("*.warc.gz")
    )
