"""Carrying out the user's removals, in the indices and in the repository. Doing it twice does no harm."""

import secrets
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from blogspider.crawl.locks import REINDEX
from blogspider.crawl.pages.stored_page import StoredPage, pack, page_for, read_pages
from blogspider.events import Stage, tell
from blogspider.extract import Page, may_hold, read_page
from blogspider.extract.page import Outline
from blogspider.extract.scrubbing import holds_any, without_posts
from blogspider.index import blogs, bulk, schema
from blogspider.index.documents import blog_counts
from blogspider.index.expunging import expunge
from blogspider.index.lease import held
from blogspider.index.lookup import enclosing_keys
from blogspider.index.store import Store
from blogspider.index.verdicts import all_verdicts, read_removals
from blogspider.model import clock
from blogspider.model.blog_state import State
from blogspider.model.records import Fetched, Supplied
from blogspider.model.urls import site_of, url_key, within
from blogspider.model.verdicts import Removals
from blogspider.repository import NoteKind
from blogspider.repository.identity import join_live_collection
from blogspider.repository.reader import Record, archives
from blogspider.repository.rewriting import offsets_lock, rewrite
from blogspider.repository.to_do import Chore, ToDoList
from blogspider.repository.wrong_clock import note_future_files

HEEDED_EVERY_SECONDS = 1  # So often a running crawl reads the verdicts.


def before_writing(store: Store, to_do: ToDoList) -> None:
    """Whatever is removed from now on is erased by `carry_out`, in this command or else in the next."""
    to_do.add(Chore.ERASE, _removal_ids(store))
    note_future_files(to_do.folder)
    join_live_collection(store, to_do.folder)


def carry_out(store: Store, to_do: ToDoList) -> bool:
    """False if a reindex or a compaction is using the repository. That command then erases from it."""
    if not to_do.adopt(Chore.ERASE):
        return True
    removed, is_rebuilding = _removal_ids(store), REINDEX in held(store)
    if not is_rebuilding:
        schema.drop_staged(store)  # Left by a reindex that was killed.
    if any(removed - heeded for heeded in to_do.entries(Chore.ERASE)):
        tell(Stage("erasing"))
        removals = align_indices(store)
        with offsets_lock(to_do.folder, wait=not is_rebuilding) as is_ours:
            if not is_ours:
                return False
            erase_from_repository(to_do.folder, removals, former_addresses(store))
        expunge(store, on_start=lambda: tell(Stage("expunging")))
    to_do.tick_off(Chore.ERASE)
    return True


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

    def edit(record: Record) -> bool | Fetched | Supplied:
        if record.note and record.note.kind is not NoteKind.GONE:
            return True
        key = url_key(record.answer.url) if record.answer else ""
        home, *successors = later_keys(url_key(record.home or key))
        if any(map(removals.covers, [home, *successors])):
            return False
        if record.answer is None:
            left = record.item and _item_without(record.item, removals.posts)
            return left is record.item or left or False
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


def _removal_ids(store: Store) -> set[str]:
    """A removal that is given again has a new one."""
    store.refresh("verdicts")
    return {bulk.digest(each) for each in all_verdicts(store) if each.verdict in ("remove", "remove_post")}


def _item_without(item: Supplied, keys: frozenset[str]) -> Supplied | None:
    """What is left of it once these posts are taken down: itself if they do not touch it."""
    if item.post:
        return item if keys.isdisjoint([item.post.key, *item.post.aliases]) else None
    links = [link for link in item.links or () if not (link.posts and keys >= set(map(url_key, link.posts)))]
    return item if len(links) == len(item.links or ()) else replace(item, links=links)


def _posts_at(keys: Collection[str]) -> dict[str, object]:
    return {"bool": {"should": [{"terms": {"key": sorted(keys)}}, {"terms": {"aliases": sorted(keys)}}]}}


def _take_down(store: Store, blog_key: str, keys: frozenset[str]) -> None:
    ours = {"term": {"blog": blog_key}}
    theirs = {"bool": {"filter": [ours, _posts_at(keys)]}}
    urls = {hit["_source"]["url"] for hit in store.scan("posts", theirs, ["url"])}
    actions = []
    for stored in read_pages(store, blog_key).values():
        left = (item := stored.item()) and _item_without(item, keys)
        if stored.key in keys or (item and not left):
            actions.append(bulk.delete("pages", bulk.doc_id(blog_key, stored.key)))
        elif left and left is not item:
            actions.append(page_for(left, stored.checked_at).saving())
        elif (page := stored.page()) and (scrubbed := _scrubbed(stored, page, keys)):
            actions.append(scrubbed.saving())
    for hit in store.scan("links", ours, ["posts", "post_count"]) if urls else ():
        if hit["_source"]["posts"] and urls.issuperset(hit["_source"]["posts"]):
            actions.append(bulk.delete("links", hit["_id"]))
    store.write(actions)
    if urls:
        store.delete_matching("posts", theirs)
        dates = [hit["_source"]["published"] for hit in store.scan("posts", ours, ["published"])]
        fields = blog_counts(dates) | {"home_text": "", "revision": secrets.token_hex(12)}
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
