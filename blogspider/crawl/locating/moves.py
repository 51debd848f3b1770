"""Whether a blog has moved. An expired domain and a hotel's login redirect too, so it takes the posts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.locating.locate import locate
from blogspider.crawl.locating.probe import Probe
from blogspider.crawl.pages.deletions import Loss
from blogspider.crawl.plans import Plan, query
from blogspider.crawl.turn import Turn
from blogspider.extract import Page
from blogspider.model.blog_state import BlogState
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


def is_a_move(found: int, sampled: int) -> bool:
    return not Loss(sampled - found, found, still_listed=True).looks_like_an_outage


def new_home(probe: Probe, old_home: str, target: str) -> Plan[str | None]:
    """The blog that `target` belongs to, if the old posts are there."""
    found = yield from locate(probe, [target], lambda url: True)
    if isinstance(found, Trouble) or url_key(found.home) == url_key(old_home):
        return None
    front = (yield from probe.page_at(found.home)) or found.landed
    posts = yield from query(lambda storage: storage.sample_posts(url_key(old_home), SAMPLE_SIZE))
    sample = [OldPost(post.url, post.title, post.text) for post in posts]
    return found.home if (yield from _holds_posts(probe, old_home, found.home, front, sample)) else None


def complete(turn: Turn, new: BlogState, posts: int, *, is_new: bool) -> Plan[None]:
    """Retire the old blog, unless most posts would be lost. Its verdict passes only to a blog new to us."""
    old_home = new.moving_from or ""
    old = yield from query(lambda storage: storage.blog(url_key(old_home)))
    lost = old.contents.post_count - posts if old and not new.budget_reached else 0
    has_moved = not Loss(lost, posts).looks_like_an_outage
    if old and has_moved and old.state.key != new.key:
        if is_new:
            yield from query(lambda storage: storage.carry_verdict(old_home, new.url))
        yield from query(lambda storage: storage.discard(old.state.moved(new.url), new.url))
    if has_moved:
        turn.run.count("blogs/moved")
    turn.writes.append(replace(new, moved_from=old_home if has_moved else None, moving_from=None))


def _holds_posts(
    probe: Probe, old_home: str, new_home: str, front: Page, sample: Sequence[OldPost]
) -> Plan[bool]:
    if not sample:  # With no post to lose, only a blog is asked for.
        return bool(front.leads.feeds or front.leads.pages)
    feed = (yield from probe.page_at(front.leads.feeds[0])) if front.leads.feeds else None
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
            found += yield from _is_at_one_of(probe, post, filter(None, guesses), new_home)
        if is_a_move(found, len(sample)):
            return True
    return False


def _is_at_one_of(probe: Probe, post: OldPost, urls: Iterable[str], new_home: str) -> Plan[bool]:
    for url in urls:
        page = yield from probe.page_at(url)
        if page and site_of(page.url) == site_of(new_home) and post.is_in(page.outline.lines):
            return True
    return False


def _squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
