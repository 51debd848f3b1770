"""A blog as it stands, in the form of items."""

import msgspec

from blogspider.index.documents import blog_details
from blogspider.items import BlogItem, Item, LinksItem, PostItem
from blogspider.model.records import Blog


def items_of(blog: Blog, *, provisional: bool = False, deletes: bool = True) -> list[Item]:
    posts = [
        PostItem(blog_url=blog.url, provisional=provisional, **msgspec.structs.asdict(post))
        for post in blog.posts
    ]
    keys = [post.key for post in blog.posts] if deletes else None
    return [
        *posts,
        LinksItem(blog_url=blog.url, links=blog.links),
        BlogItem(url=blog.url, post_keys=keys, **blog_details(blog)),
    ]
