"""A blog's items into the index. Its validators and schedule move only if every one of them got there."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from blogspider.crawl.pages.composing import described
from blogspider.crawl.pages.stored_page import StoredPage, page_for
from blogspider.crawl.storage import Storage
from blogspider.index import bulk, documents
from blogspider.index.ledger import Indexed, Ledger
from blogspider.model.blog_state import BlogState, Contents, State
from blogspider.model.clock import now_iso
from blogspider.model.records import Blog, Json, Link, Post, Supplied
from blogspider.model.urls import url_key
from blogspider.repository.writer import writer_for
from blogspider.terminal import printable
from blogspider.workers import BLOG_SECONDS, ProcessPool, WorkerFailed

logger = logging.getLogger(__name__)
POSTS_A_CALL = 100  # So that all workers share a large blog.
WHOLE_BLOG = ""  # In place of a document's id, for a failure that concerns no one post.
Change = tuple[bulk.Action, Indexed | None]


@dataclass
class CommitItem:
    """Closes a blog's items. It goes straight to the index pipeline, once all of those are accounted for."""

    task_id: str
    blog_url: str
    contents: Contents = field(repr=False)  # As they were before.
    # The blog's state, given what the index then holds and why any item did not get there.
    state_after: Callable[[Contents, str | None], BlogState] = field(repr=False)
    pages: Sequence[StoredPage] = field(default=(), repr=False)  # Not yet saved.
    next_turns_pages: dict[str, StoredPage] | None = field(default=None, repr=False)
    failure: str | None = None  # One that is known beforehand.


class Receipt(NamedTuple):
    state: BlogState
    contents: Contents
    failures: dict[str, str]  # Why, by the id of each document that failed, or by WHOLE_BLOG.

    @property
    def failure(self) -> str | None:
        return next(iter(self.failures.values()), None)


@dataclass
class Draft:
    """What has come of one blog's items since its last commit."""

    url: str
    posts: dict[str, Post] = field(default_factory=dict)
    links: list[Link] | None = None
    details: Json = field(default_factory=dict)
    post_keys: list[str] | None = None
    dropped: set[str] = field(default_factory=set)  # The keys of posts that a pipeline keeps out.
    supplied: dict[str, Supplied] = field(default_factory=dict)  # The items that the repository lacks.
    failures: dict[str, str] = field(default_factory=dict)  # As in Receipt.
    will_be_closed: bool = False  # By a CommitItem.
    under_way: int = 0  # Items in the pipelines.
    all_through: asyncio.Event = field(default_factory=asyncio.Event)  # Set when that count is 0.


async def commit(storage: Storage, pool: ProcessPool, draft: Draft, closing: CommitItem) -> Receipt:
    if closing.failure:
        draft.failures[WHOLE_BLOG] = closing.failure
    has_items = draft.details or draft.posts or draft.dropped or draft.links is not None
    summary = await _index(storage, pool, draft) if has_items else {}
    contents = msgspec.convert(msgspec.structs.asdict(closing.contents) | summary, Contents)
    state = closing.state_after(contents, next(iter(draft.failures.values()), None))
    await storage.store(page.without_validators() if draft.failures else page for page in closing.pages)
    storage.save_blog(state, summary)
    if closing.next_turns_pages and not draft.supplied:
        storage.pages_between_turns[state.key] = closing.next_turns_pages
    return Receipt(state, contents, draft.failures)


async def commit_unclosed(storage: Storage, pool: ProcessPool, draft: Draft) -> None:
    """For another spider's items. Their blog is not followed, unless a crawl of ours already does so."""
    if storage.exclusions.removals.covers(key := url_key(draft.url)):
        return
    known = await storage.blog(key)
    if not (known and (known.contents.title or known.state.page_count)):
        given = {name: value for name, value in draft.details.items() if value}
        draft.details = documents.blog_details(described(draft.url, list(draft.posts.values()))) | given
    draft.failures.clear()  # Scrapy has logged those of the pipelines.
    summary = await _index(storage, pool, draft)
    for why in draft.failures.values():
        logger.error("An item of %s was not indexed. %s", printable(draft.url), printable(why))
    if known:
        storage.indices.add(bulk.patch("blogs", bulk.doc_id(key), summary))
    else:
        storage.save_blog(BlogState(url=draft.url, state=State.DONE, depth=1, partly_read=False), summary)


async def _index(storage: Storage, pool: ProcessPool, draft: Draft) -> Json:
    """Returns the fields of the blog's document that describe what is indexed now."""
    ledger = await storage.ledger(url_key(draft.url))
    barred = storage.exclusions.barred
    if renamed := await storage.take_down_renamed(ledger.key, draft.posts.values()):
        barred |= renamed
    await _archive(
        storage, ledger, [s for s in draft.supplied.values() if not (s.post and s.post.key in barred)]
    )
    posts = [post for post in draft.posts.values() if post.key not in barred]
    changes = await _changed_posts(pool, draft, posts, ledger) + _changed_links(draft, ledger)
    unwanted = {
        ledger.id_of(key) for key in renamed | (draft.dropped - draft.posts.keys())
    } & ledger.posts.keys()
    if draft.post_keys is not None and not draft.failures:
        unwanted |= ledger.posts_other_than([*draft.post_keys, *draft.posts])
    changes += [(bulk.delete("posts", id), None) for id in unwanted]
    for action, reason in await storage.indices.write([action for action, _ in changes]):
        draft.failures[action.id] = f"The engine rejected a document: {reason[:200]}"
    for action, indexed in changes:
        if action.id not in draft.failures:
            ledger.note(action, indexed, storage.counts)
    storage.keep_ledger(ledger)
    return ledger.summary(draft.details)


async def _archive(storage: Storage, ledger: Ledger, items: Sequence[Supplied]) -> None:
    if not items:
        return
    held = {
        page.key: page.digest for page in await storage.pages(ledger.key, [s.key for s in items], "digest")
    }
    date = now_iso()
    for item in items:
        if held.get(item.key) != (page := page_for(item, date)).digest:
            writer_for(storage.repository).add_item(item, date)
            await storage.store([page])


async def _changed_posts(
    pool: ProcessPool, draft: Draft, posts: Sequence[Post], ledger: Ledger
) -> list[Change]:
    changed = []
    for post in posts:
        id, digest = ledger.id_of(post.key), bulk.digest([draft.url, post])
        if id in ledger.posts and ledger.posts[id].digest == digest:  # The engine gives dates back in UTC.
            ledger.posts[id] = ledger.posts[id]._replace(published=post.published)
        else:
            changed.append((draft.url, post, digest))

    async def analysed(some: Sequence[tuple[str, Post, str]]) -> list[Change]:
        try:
            bodies = await pool.call(BLOG_SECONDS, documents.encoded_posts, some)
        except WorkerFailed as error:
            if len(some) > 1:  # So that a post which cannot be analysed costs only itself.
                return await analysed(some[: len(some) // 2]) + await analysed(some[len(some) // 2 :])
            reason = str(error).splitlines()[-1][:200]
            draft.failures[ledger.id_of(some[0][1].key)] = f"A post could not be analysed: {reason}"
            return []
        return [
            (bulk.Action("index", "posts", ledger.id_of(post.key), body), Indexed(digest, post.published))
            for (_, post, digest), body in zip(some, bodies, strict=True)
        ]

    parts = (
        analysed(changed[start : start + POSTS_A_CALL]) for start in range(0, len(changed), POSTS_A_CALL)
    )
    return [change for part in await asyncio.gather(*parts) for change in part]


def _changed_links(draft: Draft, ledger: Ledger) -> list[Change]:
    if draft.links is None:
        return []
    by_id, blog = {ledger.id_of(url_key(link.url)): link for link in draft.links}, Blog(url=draft.url)
    changes: list[Change] = [(bulk.delete("links", id), None) for id in ledger.links.keys() - by_id.keys()]
    for id, link in by_id.items():
        digest = bulk.digest(link)
        if id not in ledger.links or ledger.links[id].digest != digest:
            document = documents.link_document(blog, link) | {"digest": digest}
            changes.append((bulk.put("links", id, document), Indexed(digest)))
    return changes
