"""Carrying out the user's removals, in the indices and in the repository. Doing it twice does no harm."""

import secrets
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from blogspider.crawl.pages.stored_page import StoredPage, pack, read_pages
from blogspider.extract import Page, may_hold, read_page
from blogspider.extract.page import Outline
from blogspider.extract.scrubbing import holds_any, without_posts
from blogspider.index import blogs, bulk
from blogspider.index.documents import blog_counts
from blogspider.index.lookup import enclosing_keys
from blogspider.index.store import Store
from blogspider.index.verdicts import read_removals
from blogspider.model import clock
from blogspider.model.blog_state import State
from blogspider.model.records import Fetched, Supplied
from blogspider.model.urls import site_of, url_key, within
from blogspider.model.verdicts import Removals
from blogspider.repository import NoteKind
from blogspider.repository.reader import Record, archives
from blogspider.repository.rewriting import offsets_lock, rewrite

PROMISE = "erase-*.pending"


def promise_erasure(folder: Path) -> None:
    """Until the repository has been gone through, each command that writes to it tries to."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / PROMISE.replace("*", secrets.token_hex(4))).touch()


def carry_out(store: Store, folder: Path) -> bool:
    """Does nothing unless an erasure was promised. False if a reindex is in the way, which then does it."""
    if not (promises := list(folder.glob(PROMISE))):
        return True
    removals = align_indices(store)
    with offsets_lock(folder, wait=False) as is_ours:
        if is_ours:
            erase_from_repository(folder, removals, former_addresses(store))
            for promise in promises:
                promise.unlink(missing_ok=True)
    return is_ours


def align_indices(store: Store) -> Removals:
    """Delete what is removed, and let blogs whose removal was lifted fall due."""
    store.refresh("verdicts", "blogs", "posts", "pages", "links")
    removals = read_removals(store)
    lifted = (
        state
        for state, _ in blogs.scan_blogs(store, {"term": {"state": State.REMOVED}})
        if not removals.covers(state.key)
    )
    store.write([blogs.saving(state.reinstated(clock.now())) for state in lifted])
    named = [{"terms": {"key": sorted(removals.blogs)}}, {"terms": {"site": sorted(removals.sites)}}]
    for state, contents in list(blogs.scan_blogs(store, {"bool": {"should": named}})):
        is_held = store.count("pages", {"term": {"blog": state.key}}) or store.count(
            "posts", {"term": {"blog": state.key}}
        )
        if is_held or contents.post_count or state.state is not State.REMOVED or state.next_check:
            blogs.discard_contents(store, state.removed())
    holders = {hit["_source"]["blog"] for hit in store.scan("posts", _posts_at(removals.posts), ["blog"])}
    holders |= {outer for key in removals.posts for outer in enclosing_keys(key.partition("#")[0])}
    for key in blogs.read_blogs(store, holders):
        _take_down(store, key, removals.posts)
    store.refresh("blogs", "posts", "pages", "links")
    return removals


def former_addresses(store: Store) -> dict[str, str]:
    """For each blog that has moved, the key of the next."""
    moved = blogs.scan_blogs(store, {"term": {"state": State.MOVED}})
    return {state.key: url_key(state.moved_to or "") for state, _ in moved}


def erase_from_repository(folder: Path, removals: Removals, moves: dict[str, str]) -> None:
    def later_keys(key: str) -> list[str]:
        keys = [key]
        while keys[-1] in moves and moves[keys[-1]] not in keys:
            keys.append(moves[keys[-1]])
        return keys

    post_sites = {site_of(key) for key in removals.posts}

    def edit(record: Record) -> bool | Fetched:
        if record.note and record.note.kind is not NoteKind.GONE:
            return True
        key = url_key(record.answer.url) if record.answer else ""
        home, *successors = later_keys(url_key(record.home or key))
        if any(map(removals.covers, [home, *successors])):
            return False
        if record.answer is None:
            return not (
                record.item and (post := record.item.post) and removals.posts & {post.key, *post.aliases}
            )
        # A blog around a removed one may have read its pages, and a former address holds the same posts.
        if any(within(outer, home) and outer in removals.blogs for outer in enclosing_keys(key)):
            return False
        if key in removals.posts or any(site_of(later) in post_sites for later in successors):
            return False
        if record.answer.status == 200 and (
            site_of(home) in post_sites or any(may_hold(home, post) for post in removals.posts)
        ):
            return without_posts(record.answer, read_page(record.answer), removals.posts) or True
        return True

    for path in archives(folder) if removals else ():
        rewrite(path, edit)


def _posts_at(keys: Collection[str]) -> dict[str, object]:
    return {"bool": {"should": [{"terms": {"key": sorted(keys)}}, {"terms": {"aliases": sorted(keys)}}]}}


def _take_down(store: Store, blog_key: str, keys: frozenset[str]) -> None:
    ours = {"term": {"blog": blog_key}}
    theirs = {"bool": {"filter": [ours, _posts_at(keys)]}}
    urls = {hit["_source"]["url"] for hit in store.scan("posts", theirs, ["url"])}
    actions = []
    for stored in read_pages(store, blog_key).values():
        if Supplied.post_key(stored.key) in keys:
            actions.append(bulk.delete("pages", bulk.doc_id(blog_key, stored.key)))
        elif (page := stored.page()) and (scrubbed := _scrubbed(stored, page, keys)):
            actions.append(scrubbed.saving())
    for hit in store.scan("links", ours, ["posts", "post_count"]) if urls else ():
        if hit["_source"]["posts"] and urls.issuperset(hit["_source"]["posts"]):
            actions.append(bulk.delete("links", hit["_id"]))
    store.write(actions)
    if urls:
        store.delete_matching("posts", theirs)
        left = [hit["_source"]["published"] for hit in store.scan("posts", ours, ["published"])]
        fields = blog_counts(left) | {"home_text": "", "revision": secrets.token_hex(12)}
        store.write([bulk.patch("blogs", bulk.doc_id(blog_key), fields)])


def _scrubbed(stored: StoredPage, page: Page, keys: frozenset[str]) -> StoredPage | None:
    """A feed loses the entry. A list loses its text until it is next fetched, and then comes without it."""
    if page.kind == "html" and holds_any(page, keys):
        leads = replace(
            page.leads, pages={key: url for key, url in page.leads.pages.items() if key not in keys}
        )
        page = replace(page, leads=leads, outline=Outline())
        return replace(
            stored, parsed=pack(page), digest=None, reading=None, etag=None, last_modified=None, due=True
        )
    entries = [entry for entry in page.entries if entry.key not in keys and entry.page_key not in keys]
    return (
        replace(stored, parsed=pack(replace(page, entries=entries)))
        if len(entries) < len(page.entries)
        else None
    )
