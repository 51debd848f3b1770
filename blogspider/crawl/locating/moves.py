"""Whether a blog has moved. An expired domain and a hotel's login redirect too, so it takes the posts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.locating.landings import Landings
from blogspider.crawl.locating.locate import locate
from blogspider.crawl.pages.deletions import looks_like_an_outage
from blogspider.crawl.steps import Plan
from blogspider.crawl.storage import Storage
from blogspider.extract import Page
from blogspider.index import blogs, verdicts
from blogspider.index.store import Store
from blogspider.model.blog_state import BlogState
from blogspider.model.clock import now_iso
from blogspider.model.problems import Trouble
from blogspider.model.urls import origin_of, site_of, url_key, within
from blogspider.model.verdicts import Verdict
from blogspider.repository import NoteKind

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
    """The newest, which a new feed lists whatever its addresses, and as many others as good as at random."""
    store.refresh("posts")
    body = {"query": {"term": {"blog": blog_key}}, "_source": list(OldPost._fields)}
    newest = store.search(
        "posts", body | {"size": SAMPLE_SIZE // 2, "sort": [{"published": "desc"}, "digest"]}
    )
    others = store.search("posts", body | {"size": SAMPLE_SIZE, "sort": ["digest"]})
    hits = newest["hits"]["hits"] + others["hits"]["hits"]
    return list(dict.fromkeys(OldPost(**hit["_source"]) for hit in hits))[:SAMPLE_SIZE]


def is_a_move(found: int, sampled: int) -> bool:
    return not looks_like_an_outage(sampled - found, found, still_listed=True)


def new_home(landings: Landings, old_home: str, target: str, sample: Sequence[OldPost]) -> Plan[str | None]:
    """The blog that `target` belongs to, if the old posts are there."""
    found = yield from locate(landings, [target], lambda url: True)
    if isinstance(found, Trouble) or url_key(found.home) == url_key(old_home):
        return None
    front = (yield from landings.try_to_land(found.home)) or found.landed
    return found.home if (yield from _holds_posts(landings, old_home, found.home, front, sample)) else None


async def carry_takedowns(storage: Storage, old_home: str, new_home: str) -> None:
    """Before the new home is read, to the same paths there."""
    old, new = url_key(old_home), url_key(new_home)
    keys = [
        new + key.removeprefix(old) for key in storage.removals.posts if within(key.partition("#")[0], old)
    ]
    for key in keys:
        storage.note(f"https://{key}", NoteKind.TAKEN_DOWN, key)
    await storage.indices.ask(
        verdicts.record, [Verdict(key, f"https://{key}", "remove_post", now_iso()) for key in keys]
    )
    await storage.heed_removals()


async def complete(storage: Storage, new: BlogState, posts: int, *, carry_verdict: bool) -> bool:
    """Retire the old blog, unless most posts would be lost. Its verdict is for a blog that is new to us."""
    indices, old_home = storage.indices, new.moving_from or ""
    old = await indices.ask(blogs.read_blog, url_key(old_home))
    lost = old.contents.post_count - posts if old and not new.budget_reached else 0
    has_moved = not looks_like_an_outage(lost, posts, still_listed=False)
    if old and has_moved and old.state.key != new.key:
        ruling = await indices.ask(verdicts.verdict_on, old.state.key)
        if ruling and carry_verdict and not await indices.ask(verdicts.verdict_on, new.key):
            storage.note(new.url, NoteKind.VERDICT, ruling)
            await indices.ask(verdicts.record, [Verdict(new.key, new.url, ruling, now_iso())])
        await storage.discard(old.state.moved(new.url), new.url)
    await indices.add(
        blogs.saving(replace(new, moved_from=old_home if has_moved else None, moving_from=None))
    )
    return has_moved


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
