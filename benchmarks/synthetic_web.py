"""A synthetic collection as web pages, made when they are asked for."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape

from benchmarks.synthetic import Collection
from blogspider.model.records import Blog, Post


def pages_of(collection: Collection) -> Callable[[str], str | None]:
    @lru_cache(512)
    def site(number: int) -> dict[str, str]:
        return site_of(collection.blog(number))

    def page_at(url: str) -> str | None:
        host = re.match(r"http://blog(\d+)\.example/", url)
        return site(int(host[1])).get(url) if host and int(host[1]) < collection.blogs else None

    return page_at


def site_of(blog: Blog, feed: str | None = None) -> dict[str, str]:
    listing = "".join(f'<li><a href="{post.url}">{post.title}</a></li>' for post in blog.posts)
    posts = {post.url: _page(blog, post.title, _article(blog, post)) for post in blog.posts}
    head = f'<link rel="alternate" type="application/atom+xml" href="{feed}">' if feed else ""
    return {blog.url: _page(blog, blog.title, f"<ul>{listing}</ul>", head), **posts}


def feed_of(blog: Blog, older: str | None = None) -> str:
    def entry(post: Post) -> str:
        tags = "".join(f'<category term="{tag}"/>' for tag in post.tags)
        return (
            f'<entry><id>{post.url}</id><title>{post.title}</title><link href="{post.url}"/>{tags}'
            f"<published>{post.published}</published>"
            f'<content type="html">{escape(_text(blog, post))}</content></entry>'
        )

    next_page = f'<link rel="next" href="{older}"/>' if older else ""
    return (
        f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>{blog.title}</title>'
        f'<link href="{blog.url}"/>{next_page}{"".join(map(entry, blog.posts))}</feed>'
    )


def _text(blog: Blog, post: Post) -> str:
    cited = " ".join(f'<a href="{k.url}">{k.anchors[0]}</a>' for k in blog.links if post.url in k.posts)
    return "<p>" + post.text.replace("\n", "</p><p>") + f" {cited}</p>"


def _page(blog: Blog, title: str, main: str, head: str = "") -> str:
    friends = "".join(f'<li><a href="{k.url}">{k.anchors[0]}</a></li>' for k in blog.links if k.blogroll)
    return (
        f'<html lang="en"><head><title>{title}</title>{head}</head><body><main>{main}</main>'
        f'<aside><h3>Blogroll</h3><ul class="blogroll">{friends}</ul></aside></body></html>'
    )


def _article(blog: Blog, post: Post) -> str:
    tags = " ".join(f'<span class="p-category">{tag}</span>' for tag in post.tags)
    return (
        f'<article class="h-entry"><h1 class="p-name">{post.title}</h1>'
        f'<time class="dt-published" datetime="{post.published}"></time>'
        f'<div class="e-content">{_text(blog, post)}</div>{tags}</article>'
    )
