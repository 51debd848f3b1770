"""Whether a blog has moved. An expired domain and a hotel's login redirect too, so it takes the posts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from blogspider.crawl.deletions import looks_like_an_outage
from blogspider.crawl.landings import Landings
from blogspider.crawl.locate import locate
from blogspider.crawl.steps import Plan
from blogspider.extract import Page
from blogspider.index.store import Store
from blogspider.model.problems import Trouble
from blogspider.model.urls import origin_of, site_of, url_key

SAMPLE_SIZE = 6
COMPARED_LENGTH = 2000
RUN_LENGTH = 24  # Characters: about five English words.
SAME_TEXT = 0.5  # The share of a post's runs that must be found. Themes and extraction differ a little.


class OldPost(NamedTuple):
    url: str
    title: str
    text: str

    def is_in(self, lines: Iterable[str]) -> bool:
        text, shown = _squeezed(self.text[:COMPARED_LENGTH] or self.title), _squeezed("".join(lines))
        runs = [text[start : start + RUN_LENGTH] for start in range(0, len(text), RUN_LENGTH)]
        return bool(runs) and sum(run in shown for run in runs) >= SAME_TEXT * len(runs)


def sample_posts(store: Store, blog_key: str) -> list[OldPost]:
    """By the order of their digests, which is as good as random."""
    store.refresh("posts")
    body = {
        "size": SAMPLE_SIZE,
        "query": {"term": {"blog": blog_key}},
        "sort": ["digest"],
        "_source": list(OldPost._fields),
    }
    return [OldPost(**hit["_source"]) for hit in store.search("posts", body)["hits"]["hits"]]


def is_a_move(found: int, sampled: int) -> bool:
    return not looks_like_an_outage(sampled - found, found, still_listed=True)


def new_home(landings: Landings, old_home: str, target: str, sample: Sequence[OldPost]) -> Plan[str | None]:
    """The blog that `target` belongs to, if the old posts are there."""
    found = yield from locate(landings, [target], lambda url: True)
    if isinstance(found, Trouble) or url_key(found.home) == url_key(old_home):
        return None
    front = (yield from landings.try_to_land(found.home)) or found.landed
    return found.home if (yield from _holds_posts(landings, old_home, found.home, front, sample)) else None


def _holds_posts(
    landings: Landings, old_home: str, new_home: str, front: Page, sample: Sequence[OldPost]
) -> Plan[bool]:
    if not sample:  # With no post to lose, only a blog is asked for.
        return bool(front.leads.feeds or front.leads.pages)
    feed = (yield from landings.try_to_land(front.leads.feeds[0])) if front.leads.feeds else None
    entries = feed.entries if feed else []
    linked = {key.rpartition("/")[2]: url for key, url in front.leads.pages.items()}
    found = 0
    for post in sample:
        path = post.url.removeprefix(origin_of(post.url))
        guesses = [
            *(entry.url for entry in entries if entry.title == post.title),
            post.url,
            new_home.rstrip("/")
            + "/"
            + path.removeprefix(old_home.removeprefix(origin_of(old_home))).lstrip("/"),
            origin_of(new_home) + path,
            linked.get(url_key(post.url).rpartition("/")[2]),
        ]
        if any(post.is_in([entry.title, *entry.lines]) for entry in entries):
            found += 1
        else:
            found += yield from _is_at_one_of(landings, post, filter(None, guesses), new_home)
        if is_a_move(found, len(sample)):
            return True
    return False


def _is_at_one_of(landings: Landings, post: OldPost, urls: Iterable[str], new_home: str) -> Plan[bool]:
    for url in urls:
        page = yield from landings.try_to_land(url)
        if page and site_of(page.url) == site_of(new_home) and post.is_in(page.outline.lines):
            return True
    return False


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
