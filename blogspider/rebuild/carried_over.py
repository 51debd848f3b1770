"""What a rebuild keeps beside the pages: each blog's state, and the posts that only the index holds."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import asdict, replace

from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.index import blogs, bulk
from blogspider.index.documents import BLOG_DETAILS
from blogspider.index.store import Store
from blogspider.model.absence import Absence
from blogspider.model.addresses import is_plainly_private
from blogspider.model.blog_state import BlogState, KnownBlog, Scope, State
from blogspider.model.clock import now_iso
from blogspider.model.records import Blog, Link, Post, Supplied
from blogspider.model.urls import url_key
from blogspider.model.verdicts import Removals
from blogspider.repository import scope_in
from blogspider.repository.catalogue import Listing

Archived = Mapping[str, Sequence[Listing]]  # By blog key.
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


def live_blogs(store: Store) -> tuple[dict[str, KnownBlog], set[str]]:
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
        states[state.key] = KnownBlog(state, contents)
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


def scope_of(live: BlogState | None, note: Listing | None) -> Scope | None:
    if live and live.page_count:
        return live.scope
    return scope_in(note.note) if note and note.note else live.scope if live else None


def rebuilt_state(
    blog: Blog, live: BlogState | None, scope: Scope | None, absence: Absence | None, pages: int
) -> BlogState:
    url, posts = blog.url, len(blog.posts)
    if live and (live.page_count or (live.next_check and not pages)):
        return replace(live, url=url, page_count=pages)
    if not pages:  # Only supplied items. A pack's blogs are followed, by their feeds.
        scope = scope or Scope(depth=1, partly_read=False)
        next_check = now_iso() if scope.shallow or not scope.depth else None
        return BlogState(url=url, state=State.DONE, next_check=next_check, absence=absence, **asdict(scope))
    # With no word on why a site was crawled, one without posts is taken for one that discovery rejected.
    scope = scope or Scope(depth=0 if posts else 1, partly_read=False)
    is_followed, is_unfinished = posts > 0 or scope.depth == 0, scope.partly_read and not scope.shallow
    return BlogState(
        url=url,
        state=State.CRAWLING if is_unfinished and is_followed else State.DONE,
        page_count=pages,
        had_posts=posts > 0 and not is_unfinished,
        next_check=now_iso() if is_followed else None,
        absence=absence,
        **asdict(scope),
    )


def unarchived_posts(live: Store, archived: Archived, removals: Removals) -> dict[str, str]:
    """The address of each indexed post that the repository knows nothing of, by its id."""
    keys = {
        blog: {Supplied.post_key(each.key) for each in listings if each.status in (0, 200)}
        for blog, listings in archived.items()
    }

    def is_lost(url: str, blog_url: str, key: str = "", from_feed: bool = False) -> bool:
        held = keys.get(url_key(blog_url))
        # A blog with no records has moved.
        is_archived = held is not None and (not held or from_feed or url_key(url) in held or key in held)
        return not (is_archived or removals.covers(url_key(blog_url)) or url_key(url) in removals.posts)

    live.refresh("posts")
    hits = live.scan("posts", fields=["url", "blog_url", "key", "from_feed"])
    return {hit["_id"]: hit["_source"]["url"] for hit in hits if is_lost(**hit["_source"])}


def as_supplied(live: Store, post_ids: Collection[str], archived: Archived) -> Iterator[Supplied]:
    """These indexed posts, and the details and links of those of their blogs that have no archived page."""
    ids, homes = list(post_ids), set()
    for start in range(0, len(ids), 1000):
        for post in live.get_many(
            "posts", ids[start : start + 1000], ["blog_url", *Post.__struct_fields__]
        ).values():
            homes.add(post["blog_url"])
            yield Supplied(post["blog_url"], msgspec.convert(post, Post))
    for home in (home for home in sorted(homes) if not archived.get(url_key(home))):
        if details := live.get("blogs", bulk.doc_id(url_key(home)), ["url", *BLOG_DETAILS]):
            yield Supplied(home, details=msgspec.convert(details, Blog))
        if links := [hit["_source"] for hit in live.scan("links", {"term": {"blog": url_key(home)}})]:
            yield Supplied(home, links=msgspec.convert(links, list[Link]))


def live_posts(live: Store, blog_key: str) -> list[Post]:
    hits = live.scan("posts", {"term": {"blog": blog_key}}, Post.__struct_fields__)
    return [msgspec.convert(hit["_source"], Post) for hit in hits]
