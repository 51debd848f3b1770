"""What a rebuild keeps beside the pages: each blog's state, and the user's verdicts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec.structs import asdict, replace

from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.storage import scope_in
from blogspider.index import blogs, verdicts
from blogspider.index.store import Store
from blogspider.model.addresses import is_plainly_private
from blogspider.model.blog_state import BlogState, Scope, State
from blogspider.model.clock import iso
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Removals, Verdict
from blogspider.repository import NoteKind
from blogspider.repository.catalogue import Entry, last_notes

Archived = Mapping[str, Sequence[Entry]]  # By blog key.
_TROUBLE_FIELDS = (
    "checked_at",
    "problem",
    "detail",
    "wait",
    "failures",
    "missing_since",
    "due",
    "location",
    "moved",
)


def live_states(store: Store) -> tuple[dict[str, BlogState], set[str]]:
    """By blog key, and the keys of those that format 1 knew as seeds."""
    store.refresh("blogs")
    states, seeds = {}, set()
    for hit in store.scan("blogs", fields=[*blogs.FIELDS, "named"]):
        state, contents = blogs.as_known(hit["_source"])
        if "partly_read" not in hit["_source"]:  # Format 1, which let every seed's host be private.
            named = hit["_source"].get("named", [])
            private = [endpoint for endpoint in named if is_plainly_private(endpoint.rpartition(":")[0])]
            state = replace(
                state,
                private=private,
                unverified=sorted({*named} - {*private}),
                partly_read=state.state is State.CRAWLING,
                had_posts=contents.post_count > 0,
            )
            seeds |= {state.key} if named else set()
        states[state.key] = state
    return states, seeds


def troubled_pages(store: Store) -> dict[str, list[StoredPage]]:
    """By blog key. Failures are not archived, and some are being counted towards a deletion."""
    store.refresh("pages")
    either = {"bool": {"should": [{"term": {"due": True}}, {"range": {"failures": {"gt": 0}}}]}}
    found = defaultdict(list)
    for hit in store.scan("pages", either, ["blog", "key", "url", *_TROUBLE_FIELDS]):
        found[hit["_source"]["blog"]].append(msgspec.convert(hit["_source"], StoredPage))
    return found


def with_troubles(pages: Sequence[StoredPage], troubled: Sequence[StoredPage]) -> list[StoredPage]:
    merged = {page.key: page for page in pages}
    for page in troubled:
        merged[page.key] = replace(
            merged.get(page.key, page), **{name: getattr(page, name) for name in _TROUBLE_FIELDS}
        )
    return list(merged.values())


def scope_of(live: BlogState | None, note: Entry | None) -> Scope | None:
    if live and live.page_count:
        return live.scope
    return scope_in(note.note) if note and note.note else live.scope if live else None


def rebuilt_state(url: str, live: BlogState | None, scope: Scope | None, pages: int, posts: int) -> BlogState:
    if live and live.page_count:
        return replace(live, url=url, page_count=pages)
    # With no word on why a site was crawled, one without posts is taken for one that discovery rejected.
    scope = scope or Scope(depth=0 if posts else 1, partly_read=False)
    is_followed, is_unfinished = posts > 0 or scope.depth == 0, scope.partly_read and not scope.shallow
    return BlogState(
        url=url,
        state=State.CRAWLING if is_unfinished and is_followed else State.DONE,
        page_count=pages,
        had_posts=posts > 0 and not is_unfinished,
        next_check=iso(datetime.now(UTC)) if is_followed else None,
        **asdict(scope),
    )


def unarchived_posts(live: Store, archived: Archived, removals: Removals) -> list[str]:
    """The addresses of indexed posts that the repository knows nothing of."""
    keys = {
        blog: {entry.key for entry in entries if entry.status == 200} for blog, entries in archived.items()
    }

    def is_lost(url: str, blog_url: str, from_feed: bool = False) -> bool:
        held = keys.get(url_key(blog_url))
        # A blog with no entries has moved.
        is_archived = held is not None and (not held or from_feed or url_key(url) in held)
        return not (is_archived or removals.covers(url_key(blog_url)) or url_key(url) in removals.posts)

    live.refresh("posts")
    posts = (hit["_source"] for hit in live.scan("posts", fields=["url", "blog_url", "from_feed"]))
    return sorted(post["url"] for post in posts if is_lost(**post))


def restore_verdicts(store: Store, entries: Sequence[Entry], known_blogs: Collection[str]) -> int:
    """Where the engine knows the blog it is believed: the user may have decided anew on another machine."""
    store.refresh("verdicts")
    held = {(each.key, each.is_on_post) for each in verdicts.all_verdicts(store)}
    noted = [
        {"key": key, "url": entry.home, "verdict": entry.says(NoteKind.VERDICT), "decided_at": entry.date}
        for key, entry in last_notes(entries, NoteKind.VERDICT).items()
        if entry.says(NoteKind.VERDICT) in ("allow", "block", "remove")
        and key not in known_blogs
        and (key, False) not in held
    ]
    lost = msgspec.convert(noted, list[Verdict])
    on_posts = {
        key: entry for entry in entries if (key := entry.says(NoteKind.TAKEN_DOWN, NoteKind.PUT_BACK))
    }
    lost += [
        Verdict(key, entry.home or key, "remove_post", entry.date)
        for key, entry in on_posts.items()
        if entry.says(NoteKind.TAKEN_DOWN) and (key, True) not in held
    ]
    verdicts.record(store, lost)
    return len(lost)
