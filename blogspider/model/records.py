"""What extraction takes and gives."""

from typing import Any

import msgspec

from blogspider.model.urls import url_key

Json = dict[str, Any]


class Fetched(msgspec.Struct, frozen=True):
    """One HTTP answer, from the network or from the repository."""

    url: str
    status: int
    headers: dict[str, str]  # Names in lower case.
    body: bytes  # With any content coding undone.
    fetched_at: str  # ISO 8601, UTC. Relative dates such as "3시간 전" count from here.


class Post(msgspec.Struct, kw_only=True):
    url: str  # An address that really answered with this post, or else the one that its feed gives.
    key: str = ""  # Unique in its blog: `url_key(url)`, plus "#..." for one of several posts on a page.
    title: str
    text: str  # Paragraphs, separated by line breaks.
    published: str | None = None  # ISO 8601.
    author: str | None = None
    language: str | None = None  # ISO 639-1.
    tags: list[str] = []
    categories: list[str] = []
    aliases: list[str] = []  # URL keys of the post's other addresses within its blog.
    canonical: str | None = None  # Set only when the page names an address outside its blog.
    from_feed: bool = False  # No page of its own backs it.

    def __post_init__(self) -> None:
        self.key = self.key or url_key(self.url)


class Link(msgspec.Struct, kw_only=True):
    """All of one blog's links to one address outside it."""

    url: str
    anchors: list[str] = []  # Distinct anchor texts.
    pages: int = 1  # How many of the blog's pages carry the link.
    posts: list[str] = []  # Addresses of the posts whose own text carries it.
    followed: bool = True  # False when every one is nofollow, ugc or sponsored, or sits in a comment.
    sponsored: bool = False
    blogroll: bool = False  # Listed among other sites that the author recommends.


class Blog(msgspec.Struct, kw_only=True):
    """One blog as read from all of its pages."""

    url: str
    title: str = ""
    description: str = ""
    language: str | None = None
    generator: str | None = None
    feed_url: str | None = None
    canonical: str | None = None  # Where the home page says that it lives, if outside this blog.
    home_text: str = ""  # The opening of the home page, which shows a parked or hijacked domain.
    not_a_blog: str | None = None  # Why this site is no blog, in plain words. It then has no posts.
    posts: list[Post] = []
    links: list[Link] = []


class Supplied(msgspec.Struct, omit_defaults=True):
    """One item that came from no archived page, such as a custom spider's: a post, details or links."""

    blog_url: str
    post: Post | None = None
    details: Blog | None = None
    post_keys: list[str] | None = None  # With details: earlier posts that are not among these are gone.
    links: list[Link] | None = None

    @staticmethod
    def post_key(key: str) -> str:
        """The key of the post that an item or a page with this key would hold."""
        return key.removeprefix("post ")

    @property
    def key(self) -> str:
        """A later item with the same key replaces it. No address has such a key."""
        return f"post {self.post.key}" if self.post else "blog details" if self.details else "blog links"
