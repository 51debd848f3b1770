"""Records as the documents that the crawler writes."""

from blogspider.index.bulk import doc_id
from blogspider.model.records import Blog, Json, Link, Post
from blogspider.model.urls import site_of, url_key
from blogspider.text.analysis import post_terms
from blogspider.text.fingerprints import sketch

POST_FIELDS = ("url", "blog_url", "title", "published", "author", "language", "tags", "categories", "text")
LINKING_POSTS_KEPT = 5
RECENT_POSTS = 10  # Their dates give the posting rate.


def blog_document(blog: Blog) -> Json:
    """The fields that come from reading the blog. The crawl and the rank jobs add theirs."""
    dates = sorted(post.published for post in blog.posts if post.published)
    return {
        "key": url_key(blog.url),
        "site": site_of(blog.url),
        "url": blog.url,
        "title": blog.title,
        "description": blog.description,
        "language": blog.language,
        "generator": blog.generator,
        "feed_url": blog.feed_url,
        "canonical": blog.canonical,
        "home_text": blog.home_text,
        "not_a_blog": blog.not_a_blog,
        "post_count": len(blog.posts),
        "first_post": dates[0] if dates else None,
        "last_post": dates[-1] if dates else None,
        "recent_posts": dates[-RECENT_POSTS:],
    }


def post_document(blog: Blog, post: Post) -> Json:
    key, blog_key = url_key(post.url), url_key(blog.url)
    return {
        "blog": blog_key,
        "blog_url": blog.url,
        "key": key,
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
