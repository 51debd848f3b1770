"""One blog of a file, joined to what the collection already has of it."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.commit import CommitItem
from blogspider.crawl.pages.composing import StoredBlog, compose
from blogspider.crawl.pages.stored_page import StoredPage, page_for
from blogspider.crawl.storage import BlogNote, Storage
from blogspider.index.lookup import enclosing_keys
from blogspider.index.store import Store
from blogspider.items import Item, items_of
from blogspider.model import clock
from blogspider.model.absence import Stage
from blogspider.model.blog_state import BlogState, Contents, KnownBlog, State
from blogspider.model.records import Blog, Post, Supplied
from blogspider.model.urls import url_key
from blogspider.repository import scope_note
from blogspider.repository.writer import writer_for
from blogspider.sharing.batch import DETAILS, with_details
from blogspider.workers import BLOG_SECONDS, ProcessPool

# Why a post of the file is not taken.
REMOVED = "removed by you"
CLOSED = "on a blog that robots.txt closes"
MOVED = "on a blog that has moved"
CRAWLED = "already crawled here"


class Merged(NamedTuple):
    blog: Blog  # As it now stands.
    pages: list[StoredPage]  # Those that are new or changed. They are archived, but not yet stored.
    refused: int  # Posts on which our own crawl has the last word.


async def merge_blog(
    offered: Blog, storage: Storage, pool: ProcessPool, left_out: Counter[str], *, follow: bool
) -> list[Item | CommitItem]:
    """The items to yield. `left_out` counts posts by the reason. With `follow`, a new blog falls due."""
    key, exclusions = url_key(offered.url), storage.exclusions
    known = await storage.blog(key)
    if reason := await _why_refused(key, known, storage):
        left_out[reason] += len(offered.posts)
        return []
    own = enclosing_keys(key)[1:] if known and known.contents.post_count else []
    posts = [post for post in offered.posts if not _is_removed(post, storage, spared=own)]
    left_out[REMOVED] += len(offered.posts) - len(posts)
    if not posts:
        return []
    state = _state(offered.url, known, follow=follow)
    stored, _ = await storage.open_blog(state.url, is_new=known is None)
    source = StoredBlog(
        state.url, list(stored.values()), exclusions.blogs_inside(key), exclusions.barred, state.not_before
    )
    offered = replace(offered, url=state.url, posts=posts)
    merged = await pool.call(BLOG_SECONDS, merge, source, offered, storage.repository, clock.now_iso())
    left_out[CRAWLED] += merged.refused
    if not merged.blog.posts:
        return []
    exclusions.add_blog(key)
    is_noted = state.page_count or (known and known.contents.post_count and known.state.scope == state.scope)
    await storage.store(
        [*merged.pages, *([] if is_noted else [BlogNote(state.url, scope_note(state.scope))])]
    )
    closing = CommitItem(
        key, merged.blog.url, known.contents if known else Contents(), partial(_after, state)
    )
    return [*items_of(merged.blog, deletes=False), closing]


def merge(source: StoredBlog, offered: Blog, repository: Path, date: str) -> Merged:
    """For a worker process. Only the items that `compose` then uses are archived."""
    held = {page.key: page for page in source.stored}
    fetched = [page for page in source.stored if not page.supplied]
    own = {post.key for post in compose(source._replace(stored=fetched)).posts} if fetched else set()
    items = [Supplied(offered.url, post) for post in offered.posts if post.key not in own]
    if not own:
        items += _details_and_links(offered, held)
    pages = {item.key: page_for(item, date) for item in items}
    changed = {key: page for key, page in pages.items() if key not in held or held[key].digest != page.digest}
    blog = compose(source._replace(stored=list((held | changed).values())))
    used = {post.key for post in blog.posts} - own
    new = [item for item in items if item.key in changed and (item.post.key in used if item.post else used)]
    for item in new:
        writer_for(repository).add_item(item, date)
    return Merged(blog, [changed[item.key] for item in new], sum(p.key not in used for p in offered.posts))


def _details_and_links(offered: Blog, held: dict[str, StoredPage]) -> list[Supplied]:
    items = [Supplied(offered.url, links=offered.links)] if offered.links else []
    if any(getattr(offered, name) for name in DETAILS):
        details = Supplied(offered.url, details=Blog(url=offered.url))
        earlier = (held[details.key].item() if details.key in held else None) or details
        assert earlier.details
        items.append(replace(details, details=with_details(earlier.details, offered)))
    return items


async def _why_refused(key: str, known: KnownBlog | None, storage: Storage) -> str | None:
    if storage.exclusions.removals.covers(key):
        return REMOVED
    if known and (_is_closed(known.state) or known.state.state is State.MOVED):
        return CLOSED if _is_closed(known.state) else MOVED
    # A new blog at example.com/2024 would take its posts away from the one at example.com.
    for outer in enclosing_keys(key)[1:] if not (known and known.contents.post_count) else ():
        if (around := await storage.blog(outer)) and _is_closed(around.state):
            return CLOSED
        if around and around.state.page_count and await storage.indices.ask(_has_posts_under, outer, key):
            return CRAWLED
    return None


def _is_closed(state: BlogState) -> bool:
    return state.state is State.CLOSED or bool(state.absence and state.absence.stage is Stage.OPTED_OUT)


def _has_posts_under(store: Store, blog_key: str, key: str) -> bool:
    under = [{"term": {"key": key}}, *({"prefix": {"key": key + mark}} for mark in "/?")]
    query = {"bool": {"filter": {"term": {"blog": blog_key}}, "should": under, "minimum_should_match": 1}}
    return store.count("posts", query) > 0


def _is_removed(post: Post, storage: Storage, spared: list[str]) -> bool:
    """Also under another blog's name. `spared` are the keys around a blog that a removal has left alone."""
    removals, page = storage.exclusions.removals, post.key.partition("#")[0]
    return bool(removals) and (
        not removals.posts.isdisjoint([post.key, page, *post.aliases])
        or any(removals.covers(key) for key in enclosing_keys(page) if key not in spared)
    )


def _state(home: str, known: KnownBlog | None, *, follow: bool) -> BlogState:
    if (
        known
        and known.state.state is not State.REMOVED
        and (known.state.page_count or known.state.next_check)
    ):
        return known.state
    url = known.state.url if known else home
    next_check = clock.now_iso() if follow else None
    return BlogState(url=url, state=State.DONE, depth=1, shallow=follow, next_check=next_check)


def _after(state: BlogState, contents: Contents, failure: str | None) -> BlogState:
    """A failure is the command's to report: no refresh could make up for it."""
    return state
