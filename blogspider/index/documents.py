"""Records as the documents that the crawler writes."""

from collections.abc import Sequence

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.model.records import Blog, Json, Link, Post
from blogspider.model.urls import site_of, url_key
from blogspider.text.analysis import post_terms
from blogspider.text.fingerprints import sketch

POST_FIELDS = ("url", "blog_url", "title", "published", "author", "language", "tags", "categories", "text")
BLOG_DETAILS = (
    *("title", "description", "language", "generator"),
    *("feed_url", "canonical", "home_text", "not_a_blog"),
)
LINKING_POSTS_KEPT = 5
RECENT_POSTS = 10  # Their dates give the posting rate.


def blog_document(blog: Blog) -> Json:
    """The fields that come from reading the blog. The crawl and the rank jobs add theirs."""
    return blog_identity(blog.url) | blog_details(blog) | blog_counts([post.published for post in blog.posts])


def blog_identity(url: str) -> Json:
    return {"key": url_key(url), "site": site_of(url), "url": url}


def blog_details(blog: Blog) -> Json:
    return {name: getattr(blog, name) for name in BLOG_DETAILS}


def blog_counts(published: Sequence[str | None]) -> Json:
    """From the date of each post."""
    dates = sorted(filter(None, published))
    return {
        "post_count": len(published),
        "first_post": dates[0] if dates else None,
        "last_post": dates[-1] if dates else None,
        "recent_posts": dates[-RECENT_POSTS:],
    }


def post_document(blog: Blog, post: Post) -> Json:
    return {
        "blog": url_key(blog.url),
        "blog_url": blog.url,
        "key": post.key,
        "from_feed": post.from_feed,
        "aliases": post.aliases,
        "url": post.url,
        "canonical": post.canonical,
        "title": post.title,
        "published": post.published,
        "day": post.published and post.published[:10],  # The author's, by which posts are shown.
        "author": post.author,
        "language": post.language,
        "tags": post.tags,
        "categories": post.categories,
        "text": post.text,
        "sketch": sketch(post.text),
        **post_terms(post),
    }


def encoded_posts(posts: Sequence[tuple[str, Post, str]]) -> list[bytes]:
    """For a worker process: the document of each blog address, post and digest."""
    return [
        msgspec.json.encode(post_document(Blog(url=blog_url), post) | {"digest": digest})
        for blog_url, post, digest in posts
    ]


def link_document(blog: Blog, link: Link) -> Json:
    return {
        "blog": url_key(blog.url),
        "site": site_of(blog.url),
        "target": url_key(link.url),
        "target_site": site_of(link.url),
        "url": link.url,
        "anchors": link.anchors,
        "pages": link.pages,
        "post_count": len(link.posts),
        "posts": link.posts[:LINKING_POSTS_KEPT],
        "followed": link.followed,
        "sponsored": link.sponsored,
        "blogroll": link.blogroll,
    }


def post_id(document: Json) -> str:
    """The blog is part of the id, so no blog can overwrite another's post."""
    return doc_id(document["blog"], document["key"])


def link_id(document: Json) -> str:
    return doc_id(document["blog"], document["target"])
