"""One blog's items and state, from its records and from what the live indices know of it."""

import asyncio
from functools import partial

from msgspec.structs import replace

from blogspider.crawl.commit import CommitItem
from blogspider.crawl.pages.blog_pages import Freshness, Pages
from blogspider.crawl.pages.composing import StoredBlog
from blogspider.crawl.pages.deletions import Loss, unread_posts
from blogspider.crawl.storage import BlogNote, Storage
from blogspider.index.ledger import Indexed, Ledger
from blogspider.items import Item, items_of
from blogspider.model import clock
from blogspider.model.blog_state import BlogState, Contents
from blogspider.model.records import Blog
from blogspider.rebuild import carried_over
from blogspider.rebuild.replay import replay_blog
from blogspider.rebuild.survey import Survey
from blogspider.repository import scope_note
from blogspider.workers import FILE_SECONDS, ProcessPool, WorkerFailed


async def rebuild_blog(
    key: str, survey: Survey, storage: Storage, pool: ProcessPool
) -> tuple[list[Item], CommitItem]:
    listings, known, note = survey.archived[key], survey.known.get(key), survey.scopes.get(key)
    live, exclusions, failure = known.state if known else None, storage.exclusions, None
    scope, nested = carried_over.scope_of(live, note), exclusions.blogs_inside(key)
    source = StoredBlog(
        listings[-1].home or key, [], nested, exclusions.barred, scope.not_before if scope else None
    )
    try:
        pages, blog = await pool.call(FILE_SECONDS, replay_blog, listings, source)
    except WorkerFailed as error:  # One blog must not keep all others from being rebuilt.
        pages, blog = [], Blog(url=source.home, title=known.contents.title if known else "")
        failure = f"Its archived pages could not be read: {str(error).splitlines()[-1][:200]}"
    read = sum(page.parsed is not None for page in pages)
    state = carried_over.rebuilt_state(blog, live, scope, survey.absences.get(key), read)
    pages = carried_over.with_troubles(pages, survey.troubled.get(key, []))
    indexed = known.contents.post_count if known and survey.has_live_posts and not survey.allow_loss else 0
    if indexed and (
        failure or state.losing_since or Loss(indexed - len(blog.posts), len(blog.posts)).looks_like_an_outage
    ):
        # Posts whose loss is not yet believed are taken over from the live index.
        posts, ledger = await asyncio.to_thread(carried_over.live_posts, survey.live, key), Ledger(key)
        ledger.posts = {ledger.id_of(post.key): Indexed("") for post in posts}
        stored = Pages(blog.url, {page.key: page for page in pages}, ledger, Freshness("", "", ""), ())
        ids, loss = unread_posts(blog, stored, exclusions.barred, nested, state)
        state = replace(state, losing_since=loss.doubted_since(clock.now_iso()))
        if failure or not loss.is_believed(clock.now_iso()):
            blog.posts += [post for post in posts if ledger.id_of(post.key) in ids]
    if blog.posts:
        exclusions.add_blog(key)
    storage.keep_ledger(Ledger(key))
    await storage.store(
        [*pages, *([BlogNote(blog.url, scope_note(state.scope))] if live and not note else [])]
    )
    return items_of(blog), CommitItem(key, blog.url, Contents(), partial(_state_after, state, failure))


def _state_after(state: BlogState, unread: str | None, contents: Contents, failure: str | None) -> BlogState:
    why = failure or unread
    return state.uncommitted(clock.now(), why) if why else state
