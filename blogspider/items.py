"""What the spiders yield. A blog's items are followed by a CommitItem, which closes them.

A blog is yielded again as more of it is read, so a pipeline can see one post several times.
"""

from dataclasses import dataclass, field

import msgspec

from blogspider.index.documents import blog_details
from blogspider.model.records import Blog, Link


@dataclass(kw_only=True)
class PostItem:
    """One post. Edit it to change what is indexed, or raise DropItem to keep it out."""

    url: str
    blog_url: str
    title: str
    text: str = field(repr=False)
    published: str | None = None  # ISO 8601.
    author: str | None = None
    language: str | None = None
    tags: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    key: str = ""  # Identifies it within its blog. The default follows from `url`.
    aliases: list[str] = field(default_factory=list)
    canonical: str | None = None
    from_feed: bool = False  # No page of its own backs it.
    provisional: bool = False  # This crawl will yield it again. `-O` leaves such items out.
    archived: bool = False  # The repository has its source. If not, the item itself is stored there.


@dataclass(kw_only=True)
class LinksItem:
    """All of a blog's links to other sites. They replace those in the index."""

    blog_url: str
    links: list[Link] = field(repr=False)
    archived: bool = False


@dataclass(kw_only=True)
class BlogItem:
    """A blog's own details."""

    url: str
    title: str = ""
    description: str = ""
    language: str | None = None
    generator: str | None = None
    feed_url: str | None = None
    canonical: str | None = None
    home_text: str = field(default="", repr=False)
    not_a_blog: str | None = None
    # The keys of all its posts. Indexed posts that are not among them are deleted; None deletes nothing.
    post_keys: list[str] | None = field(default=None, repr=False)
    archived: bool = False


Item = PostItem | LinksItem | BlogItem


def items_of(blog: Blog, *, provisional: bool = False, deletes: bool = True) -> list[Item]:
    posts = [
        PostItem(blog_url=blog.url, provisional=provisional, archived=True, **msgspec.structs.asdict(post))
        for post in blog.posts
    ]
    keys = [post.key for post in blog.posts] if deletes else None
    return [
        *posts,
        LinksItem(blog_url=blog.url, links=blog.links, archived=True),
        BlogItem(url=blog.url, post_keys=keys, archived=True, **blog_details(blog)),
    ]
