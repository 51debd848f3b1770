"""Reading one answer, in a worker process."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.pages import changes, validators
from blogspider.crawl.pages.stored_page import StoredPage, pack
from blogspider.extract import Page, carry_over, may_hold, read_page, reading_digest
from blogspider.extract.scrubbing import without_posts
from blogspider.model.answers import PERMANENT_REDIRECTS, digest_of, max_age, redirect_target
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.schedule import has_lasted
from blogspider.model.urls import url_key, within
from blogspider.repository.writer import writer_for

FEWEST_NEW_LINKS = 4  # Of a home page that was redone. A login or a notice has fewer.


class Context(NamedTuple):
    """What is known of an address besides its stored page."""

    home: str
    is_post: bool = False  # Its page is an indexed or a likely post.
    entry_title: str | None = None  # If a feed lists it.
    taken_down: frozenset[str] = frozenset()
    posts_listed: frozenset[str] = frozenset()  # For the home page: the posts that it has linked to.


class PageUpdate(NamedTuple):
    page: StoredPage
    is_changed: bool = False


def read_answer(home: str, answer: Fetched, old: StoredPage | None = None) -> StoredPage:
    """What to remember about an answer. It depends on nothing else, so the repository can replay it."""
    return _read(home, answer, old, read_page(answer) if answer.status == 200 else None)


def take_in(
    repository: Path, answer: Fetched, old: StoredPage, context: Context, known: StoredPage | None = None
) -> PageUpdate:
    """Read an answer, and archive it unless it says nothing new or is a notice in place of the page.

    `known` is what `read_answer` has already made of it.
    """
    page = known.page() if known else read_page(answer) if answer.status == 200 else None
    if page and (scrubbed := without_posts(answer, page, context.taken_down)):
        answer, page = scrubbed, read_page(scrubbed)
    if page and old.parsed and (target := _forwarded(page, old, context)):
        return PageUpdate(changes.redirected(old, answer, target, permanent=True))
    if page and (reason := _why_not_taken(page, old, context, answer.fetched_at)):
        return PageUpdate(changes.failed(old, FetchFailed(reason), answer.fetched_at))
    new = _read(context.home, answer, old, page)
    if page and old.parsed and (new.reading, new.url) == (old.reading, old.url):
        same, before = replace(changes.confirmed(old, answer), digest=new.digest), old.page()
        if before is None or before.leads.stamps == page.leads.stamps:
            return PageUpdate(same)
        # Only its entries' stamps differ. They announce edits, but a rebuild has no use for them.
        return PageUpdate(replace(same, parsed=pack(replace(before, leads=page.leads))), is_changed=True)
    if not (new.forwards_to and url_key(new.forwards_to) == new.key):  # A frame around the page itself.
        writer_for(repository).add(context.home, answer)
    return PageUpdate(new, is_changed=True)


def shows_title(page: Page, title: str) -> bool:
    wanted = "".join(title.casefold().split())
    return any(wanted in "".join(line.casefold().split()) for line in [page.meta.title, *page.outline.lines])


def _read(home: str, answer: Fetched, old: StoredPage | None, page: Page | None) -> StoredPage:
    stored = StoredPage(
        blog=url_key(home),
        key=url_key(answer.url),
        url=answer.url,
        checked_at=answer.fetched_at,
        status=answer.status,
        digest=digest_of(answer),
        location=redirect_target(answer),
        moved=answer.status in PERMANENT_REDIRECTS,
        gone=bool(old and old.gone and not old.is_feed),
    )
    if page is None:
        return stored
    earlier = old.page() if old and old.is_feed else None
    reading = reading_digest(page)
    has_changed = bool(old and old.reading and old.reading != reading)
    disproved = validators.disproved(answer, page, old, has_changed=has_changed)
    etag, last_modified = validators.believed(answer, disproved)
    return replace(
        stored,
        downloaded_at=answer.fetched_at,
        reading=reading,
        parsed=pack(carry_over(earlier, page) if earlier else page),
        kind=page.kind,
        problem=page.problem,
        forwards_to=page.leads.redirect,
        likely_post=page.leads.likely_post,
        etag=etag,
        last_modified=last_modified,
        disproved=disproved,
        max_age=max_age(answer),
    )


def _forwarded(page: Page, old: StoredPage, context: Context) -> str | None:
    """The target of a meta refresh that replaces a post, or that sends the home page out of the blog."""
    target = page.leads.redirect
    if target is None or page.leads.likely_post or url_key(target) == old.key or target == old.forwards_to:
        return None
    leaves = old.key == old.blog and not within(url_key(target), old.blog)
    return target if leaves or context.is_post else None


def _why_not_taken(page: Page, old: StoredPage, context: Context, now: str) -> str | None:
    if page.problem == "bot_challenge":
        return page.problem
    if page.kind == "feed":
        is_ours = not page.entries or any(may_hold(context.home, entry.page_key) for entry in page.entries)
        return None if is_ours or within(old.key, old.blog) else "not_a_feed"
    if old.is_feed or not (page.kind == "sitemap" or may_hold(context.home, old.key)):
        return "not_a_feed"
    if (before := old.page()) is None:
        title = context.entry_title
        is_shut = title is not None and page.meta.noindex and not old.gone and not shows_title(page, title)
        return "no_longer_a_post" if is_shut else None
    if old.key == old.blog:
        return (
            "notice"
            if _replaces_home(before, page, context.posts_listed) and not has_lasted(old.missing_since, now)
            else None
        )
    return "no_longer_a_post" if context.is_post and _replaces_post(before, page) else None


def _replaces_home(home: Page, page: Page, posts: frozenset[str]) -> bool:
    """A notice may wear the blog's theme, so the menu's links say nothing."""
    is_renamed, is_shut = page.meta.title != home.meta.title, page.meta.noindex and not home.meta.noindex
    if page.leads.redirect:
        return False
    if not posts.isdisjoint(page.leads.pages):
        return is_renamed and is_shut
    return is_shut or (
        is_renamed and len(page.leads.pages.keys() - home.leads.pages.keys()) < FEWEST_NEW_LINKS
    )


def _replaces_post(post: Page, page: Page) -> bool:
    if (page.meta.noindex and not post.meta.noindex) or (
        post.leads.likely_post and not page.leads.likely_post
    ):
        return True
    lines = set(page.outline.lines)
    kept = sum(len(line) for line in post.outline.lines if line in lines)
    return page.meta.title != post.meta.title and 2 * kept < sum(map(len, post.outline.lines))
