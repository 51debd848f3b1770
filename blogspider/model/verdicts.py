"""The user's own verdicts, which outlast every crawl and every job."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, get_args

import msgspec

from blogspider.model.urls import site_of, within

# "block" means "not for me". "spam" is a block that also counts against the sites that work with this one.
Ruling = Literal["allow", "block", "spam", "remove"]
RULINGS = get_args(Ruling)
DISTINCTIVE_LENGTH = 200  # Characters. A shorter text may be another post's too.


def command_of(verdict: str) -> str:
    """The command that gives and withdraws a verdict, which is also its name in exports and the API."""
    return "block" if verdict == "spam" else verdict


def text_key(blog_key: str, text: str, published: str | None) -> str | None:
    """Taken down beside a post's addresses, so that it stays down if the blog renames it."""
    if len(text) < DISTINCTIVE_LENGTH:
        return None
    marks = " ".join([blog_key, (published or "")[:10], *text.split()])
    return "text-" + hashlib.blake2b(marks.encode(errors="replace"), digest_size=12).hexdigest()


class Verdict(msgspec.Struct, frozen=True):
    key: str
    url: str
    verdict: Ruling | Literal["remove_post"]
    decided_at: str

    @property
    def is_on_post(self) -> bool:
        return self.verdict == "remove_post"


class Removals(msgspec.Struct, frozen=True):
    """What must be neither fetched nor kept."""

    blogs: frozenset[str] = frozenset()
    sites: frozenset[str] = frozenset()  # Removed before it was known where on the site the blog is.
    posts: frozenset[str] = frozenset()
    blocked: frozenset[str] = frozenset()  # These are fetched and kept, but hidden from the start.

    def __bool__(self) -> bool:
        return bool(self.blogs or self.posts)

    def covers(self, blog_key: str) -> bool:
        return blog_key in self.blogs or (bool(self.sites) and site_of(blog_key) in self.sites)


def by_blog(verdicts: Mapping[str, Ruling], blog_keys: Iterable[str]) -> dict[str, Ruling]:
    """The verdict on each blog. One given before the crawl may name only its site, or a post of it."""
    keys = set(blog_keys)
    on_site = defaultdict(list)
    for key in keys:
        on_site[site_of(key)].append(key)
    found: dict[str, Ruling] = {}
    for key, verdict in verdicts.items():
        if key not in keys:
            # A removal costs only what lies under its own address.
            holders = [k for k in on_site[site_of(key)] if within(key, k) and verdict != "remove"]
            found |= dict.fromkeys([max(holders, key=len)] if holders else on_site[key], verdict)
    return found | {key: verdict for key, verdict in verdicts.items() if key in keys}
