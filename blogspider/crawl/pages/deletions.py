"""The one rule that every deletion passes, whatever its cause.

If a few posts are lost, they were deleted. If most are, the site is more likely broken, and gets two weeks.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.blog_pages import Pages
from blogspider.crawl.pages.fetching import Fetcher, download_of
from blogspider.crawl.pages.stored_page import StoredPage
from blogspider.crawl.plans import Plan
from blogspider.model.blog_state import BlogState
from blogspider.model.records import Blog
from blogspider.model.schedule import has_lasted
from blogspider.model.urls import within
from blogspider.terminal import counted

MASS_LOSS = 2 / 3
FEW_POSTS = 5  # Fewer than this, and no longer listed, were deleted on purpose even if they were all.


class Loss(NamedTuple):
    lost: int
    kept: int
    still_listed: bool = False
    since: str | None = None  # When it was first seen, if before now.

    @property
    def looks_like_an_outage(self) -> bool:
        is_most = self.lost > MASS_LOSS * (self.lost + self.kept)
        return is_most and (self.lost >= FEW_POSTS or self.still_listed)

    def is_believed(self, now: str) -> bool:
        return not self.looks_like_an_outage or has_lasted(self.since, now)

    def doubted_since(self, now: str) -> str | None:
        return min(self.since or now, now) if self.looks_like_an_outage else None


def explanation(posts: int) -> str:
    return f"{counted(posts, 'post')} went missing at once. That is believed after two weeks."


def unread_posts(
    blog: Blog, pages: Pages, barred: Collection[str], nested: Sequence[str], state: BlogState
) -> tuple[set[str], Loss]:
    """The ids of the indexed posts whose pages are in order, but no longer read as posts."""
    explained = [key for post in blog.posts for key in (post.key, *post.aliases)]
    explained += [key for key, page in pages.stored.items() if page.gone] + list(barred)
    explained += [key for inner in nested for key in (*pages.stored, *pages.entries) if within(key, inner)]
    ids = pages.ledger.posts_other_than(explained)
    lost = len(ids) if state.had_posts else 0
    return ids, Loss(lost, len(pages.ledger.posts) - lost, since=state.losing_since)


def settle_missing_pages(fetcher: Fetcher, listed: Collection[str], renamed: Collection[str]) -> Plan[int]:
    """Write off the missing pages whose loss is believed. Returns how many posts are kept in doubt."""
    pages, missing = fetcher.pages, _MissingPages(fetcher.pages, listed, renamed)
    if missing.loss.looks_like_an_outage:
        # Only posts that answer after the first loss show that the site is well, so some more are asked.
        others = [page for page in missing.working if page.checked_at < missing.first_seen]
        asked = others[: missing.loss.lost // 2 + 1]
        yield from fetcher.download([download_of(page, fetcher.turn.time) for page in asked])
        missing = _MissingPages(pages, listed, renamed)
    gone = {page.key: page for page in missing.pages if missing.is_believed(page, fetcher.turn.time)}
    for page in gone.values():
        fetcher.record_loss(_as_gone(page, still_listed=page.key in listed))
    return sum(page.parsed is not None and page.key not in gone for page in missing.posts)


class _MissingPages:
    def __init__(self, pages: Pages, listed: Collection[str], renamed: Collection[str]) -> None:
        def holds_a_post(page: StoredPage) -> bool:
            return pages.is_post(page) or page.key in pages.entries

        stored = [page for _, page in sorted(pages.stored.items())]
        suspects = (p for p in stored if p.missing_since and p.problem in changes.LOSSES)
        self.pages = [page for page in suspects if not page.is_written_off and page.key != page.blog]
        self._renamed = renamed
        self.posts = [
            p for p in self.pages if holds_a_post(p) and p.key not in self._renamed and p.problem != "robots"
        ]
        self.working = (
            [page for page in stored if page.is_working and holds_a_post(page)] if self.posts else []
        )
        first_missed = min((page.checked_at for page in self.posts), default="")
        self.first_seen = max(first_missed, pages.freshness.sources_since)
        kept = sum(page.checked_at >= self.first_seen for page in self.working)
        self.loss = Loss(len(self.posts), kept, still_listed=any(page.key in listed for page in self.posts))
        self._home_lost_since = pages.get(pages.key, "").missing_since

    def is_believed(self, page: StoredPage, now: str) -> bool:
        if page.key in self._renamed or (page.is_feed and page.detail == "HTTP 410"):
            return True
        # A feed, and a page that robots.txt has closed, always get their two weeks.
        loss = Loss(1, 0, still_listed=True) if page.is_feed or page.problem == "robots" else self.loss
        # A site that is drawn by scripts answers 404 for every post, and always has.
        never_answered = page.parsed is None and page.detail == "HTTP 404" and not self.working
        since = min(filter(None, [page.missing_since, self._home_lost_since]))
        return loss._replace(since=None if never_answered else since).is_believed(now)


def _as_gone(page: StoredPage, *, still_listed: bool) -> StoredPage:
    if page.is_feed:  # Its entries stay posts.
        return replace(page, gone=True, due=False)
    gone = StoredPage(blog=page.blog, key=page.key, url=page.url, gone=True)
    if page.problem == "no_longer_a_post":
        return replace(gone, due=True)  # To be read as whatever it is now.
    gone = replace(gone, checked_at=page.checked_at)
    if page.problem == "redirects_away":
        return replace(gone, status=301, location=page.location, moved=True)
    may_return = still_listed and page.detail == "HTTP 404"
    return replace(gone, problem=page.problem, detail=page.detail, failures=1, due=may_return)
