"""The one rule that every deletion passes, whatever its cause.

A page that stops showing its post is first only missing. If a few are, they were deleted. If most of the
posts that were asked for are, the site is more likely broken, and is given two weeks.
"""

from collections import Counter
from collections.abc import Callable, Collection

from msgspec.structs import replace

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.blog_pages import Pages
from blogspider.crawl.pages.stored_page import StoredPage, redirect_chain
from blogspider.crawl.steps import Plan, Step
from blogspider.model.schedule import has_lasted

MASS_LOSS = 2 / 3
FEW_POSTS = 5  # Fewer than this, and no longer listed, were deleted on purpose even if they were all.


def looks_like_an_outage(lost: int, kept: int, *, still_listed: bool) -> bool:
    return lost > MASS_LOSS * (lost + kept) and (lost >= FEW_POSTS or still_listed)


class Losses:
    """A blog's missing pages, at the end of a visit."""

    def __init__(self, pages: Pages, is_post: Callable[[StoredPage], bool], listed: Collection[str]) -> None:
        self._pages = pages
        self._is_post = is_post
        self._listed = listed

    def check_others(self) -> Plan[None]:
        """Only posts that answer after the first loss show that the site is well, so more may be asked."""
        lost = self._lost_posts()
        if self._is_outage(lost):
            since = self._first_loss(lost)
            others = [page for page in self._working_posts() if page.checked_at < since]
            if asked := others[: len(lost) // 2 + 1]:
                yield [Step(page.url, page.validators()) for page in asked]

    def decide(self, now: str) -> tuple[list[StoredPage], int]:
        """The pages that are gone, and how many posts that once answered are kept in doubt."""
        lost, renamed = self._lost_posts(), self._renamed()
        is_outage = self._is_outage(lost)
        home_lost_since = self._pages.get(self._pages.key, "").missing_since

        def is_believed(page: StoredPage) -> bool:
            if page.key in renamed or (page.is_feed and page.detail == "HTTP 410"):
                return True
            if not (is_outage or page.is_feed or page.problem == "robots"):
                return True
            # A site that is drawn by scripts answers 404 for every post, and always has.
            never_answered = page.parsed is None and page.detail == "HTTP 404"
            return not never_answered and (
                has_lasted(page.missing_since, now) or has_lasted(home_lost_since, now)
            )

        gone = {
            page.key: as_gone(page, still_listed=page.key in self._listed)
            for page in self._missing()
            if is_believed(page)
        }
        return list(gone.values()), sum(page.parsed is not None and page.key not in gone for page in lost)

    def _missing(self) -> list[StoredPage]:
        return [
            page
            for page in self._pages.stored.values()
            if page.missing_since
            and page.problem in changes.LOSSES
            and not page.is_written_off
            and page.key != page.blog
        ]

    def _lost_posts(self) -> list[StoredPage]:
        renamed = self._renamed()
        return [
            p
            for p in self._missing()
            if self._holds_a_post(p) and p.key not in renamed and p.problem != "robots"
        ]

    def _renamed(self) -> set[str]:
        """The keys of missing pages that redirect for good, each to a post of its own."""
        ends = {
            p.key: list(redirect_chain(p.url, self._pages.stored))[-1] for p in self._missing() if p.moved
        }
        arrivals = Counter(end.key for end in ends.values())
        return {
            key for key, end in ends.items() if end.is_working and end.likely_post and arrivals[end.key] == 1
        }

    def _is_outage(self, lost: list[StoredPage]) -> bool:
        since = self._first_loss(lost)
        kept = sum(page.checked_at >= since for page in self._working_posts()) if lost else 0
        return looks_like_an_outage(
            len(lost), kept, still_listed=any(page.key in self._listed for page in lost)
        )

    def _working_posts(self) -> list[StoredPage]:
        return [p for _, p in sorted(self._pages.stored.items()) if p.is_working and self._holds_a_post(p)]

    def _holds_a_post(self, page: StoredPage) -> bool:
        return self._is_post(page) or page.key in self._pages.entries

    def _first_loss(self, lost: list[StoredPage]) -> str:
        """In this visit."""
        return max(min((page.checked_at for page in lost), default=""), self._pages.trust.sources_since)


def as_gone(page: StoredPage, *, still_listed: bool) -> StoredPage:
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
