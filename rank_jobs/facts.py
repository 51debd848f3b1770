"""What spam and mirrors are judged from: a few facts about each post and each link."""

from typing import NamedTuple

import msgspec

from rank_jobs.affiliate_networks import AFFILIATE


class PostFacts(NamedTuple):
    key: str
    path: str  # Its address within the blog.
    title: str
    day: int  # Counted from 1970, and 0 if unknown.
    canonical: str
    tags: list[str]
    # From its sketch:
    size: int
    broken_off: bool
    hashes: bytes
    from_feed: bool = False  # Its text may be only a summary.


class LinkFacts(msgspec.Struct, kw_only=True, gc=False):
    """A document of the links index."""

    blog: str
    target: str
    target_site: str
    url: str = ""
    anchors: list[str] = []
    pages: int = 1
    post_count: int = 0
    posts: list[str] = []
    followed: bool = True
    sponsored: bool = False
    blogroll: bool = False

    @property
    def paid(self) -> bool:
        return self.sponsored or AFFILIATE.search(self.url) is not None
