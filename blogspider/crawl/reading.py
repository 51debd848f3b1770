"""The work that is done in worker processes: parsing an answer, and composing a blog from its pages."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from blogspider.crawl.stored import StoredPage, digest_of, pack, redirect_chain
from blogspider.extract import Page, assemble, carry_over, read_page
from blogspider.fetch.answers import PERMANENT_REDIRECTS, redirect_target
from blogspider.index import documents
from blogspider.model.records import Blog, Fetched, Json
from blogspider.model.urls import url_key, within
from blogspider.repository.writer import RepositoryWriter

repository_writer = cache(RepositoryWriter)  # One for each process, and so one file.


class Composed(NamedTuple):
    blog: Json
    posts: list[Json]
    links: list[Json]


def read_answer(home: str, answer: Fetched, old: StoredPage | None) -> StoredPage:
    """What to remember about an answer. It depends on nothing else, so the repository can replay it."""
    stored = StoredPage(
        blog=url_key(home),
        key=url_key(answer.url),
        url=answer.url,
        checked_at=answer.fetched_at,
        status=answer.status,
        digest=digest_of(answer),
        location=redirect_target(answer),
        moved=answer.status in PERMANENT_REDIRECTS,
    )
    if answer.status == 200:
        page = read_page(answer)
        if page.kind == "feed" and old and (earlier := old.page()):
            page = carry_over(earlier, page)
        stored.parsed, stored.problem, stored.forwards_to = pack(page), page.problem, page.leads.redirect
        stored.likely_post = page.leads.likely_post
        stored.etag, stored.last_modified = answer.headers.get("etag"), answer.headers.get("last-modified")
    return stored


def take_in(
    repository: Path, home: str, answer: Fetched, old: StoredPage, hold_posts: bool
) -> StoredPage | str:
    """Read an answer and archive it. If it only stands in front of the real page, return the reason.

    With `hold_posts`, that goes for anything in a post's place, such as a maintenance notice.
    """
    stored = read_answer(home, answer, old)
    if stored.problem == "bot_challenge":
        return stored.problem
    if stored.parsed and old.is_feed() and not stored.is_feed():
        return "not_a_feed"
    if hold_posts and old.likely_post and not stored.target and _stands_in(old.page(), stored.page()):
        return "no_longer_a_post"
    repository_writer(repository).add(home, answer)
    return stored


def read_blog(home: str, stored: Sequence[StoredPage], nested: Sequence[str]) -> Blog:
    """`nested` are the keys of other blogs that live under this one's address."""
    blog_key = url_key(home)
    by_key = {entry.key: entry for entry in stored}
    pages = {key: page for key in sorted(by_key) if (page := by_key[key].page())}
    ours = {
        key: page
        for key, page in pages.items()
        if (within(key, blog_key) or page.kind == "feed") and not any(within(key, other) for other in nested)
    }
    front = ours.get(blog_key)
    if front and url_key(front.leads.home) == blog_key:
        home = front.leads.home  # Its present spelling, after a change to https for example.
    blog = assemble(home, list(ours.values()))
    blog.feed_url = _feed_address(blog, front, ours, by_key)
    return blog


def count_posts(home: str, stored: Sequence[StoredPage], nested: Sequence[str]) -> int:
    return len(read_blog(home, stored, nested).posts)


def compose(home: str, stored: Sequence[StoredPage], nested: Sequence[str]) -> Composed:
    blog = read_blog(home, stored, nested)
    posts = [_with_digest(documents.post_document(blog, post)) for post in blog.posts]
    links = [_with_digest(documents.link_document(blog, link)) for link in blog.links]
    about = documents.blog_document(blog)
    revision = _digest([about, sorted(document["digest"] for document in posts + links)])
    page_count = sum(entry.parsed is not None for entry in stored)
    return Composed(about | {"revision": revision, "page_count": page_count}, posts, links)


def _stands_in(post: Page | None, page: Page | None) -> bool:
    if post is None or page is None or page.meta.noindex:
        return False
    before, after = (sum(map(len, each.outline.lines)) for each in (post, page))
    return not page.leads.likely_post or (page.meta.title != post.meta.title and after < before / 2)


def _feed_address(
    blog: Blog, front: Page | None, pages: Mapping[str, Page], stored: Mapping[str, StoredPage]
) -> str | None:
    """The first feed that works, at the address that permanent redirects lead to."""
    feeds = {key: page.url for key, page in pages.items() if page.kind == "feed"}
    named = [*(front.leads.feeds if front else []), *filter(None, [blog.feed_url]), *feeds.values()]
    for url in named:
        chain = list(redirect_chain(url, stored))
        if any(entry.key in feeds for entry in chain):
            return next((entry.url for entry in chain if not entry.moved), url)
    return blog.feed_url


def _with_digest(document: Json) -> Json:
    return document | {"digest": _digest(document)}


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:24]
