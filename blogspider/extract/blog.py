"""A blog, assembled from all of its pages."""

from collections.abc import Sequence

from blogspider.core.records import Blog, Link, Post
from blogspider.core.urls import url_key
from blogspider.extract import roles
from blogspider.extract.language import language_of
from blogspider.extract.page import Page


def assemble(home: str, pages: Sequence[Page]) -> Blog:
    blog = Blog(url=home)
    links: dict[str, Link] = {}
    for page in sorted(pages, key=lambda page: page.url):
        if page.kind == "feed":
            blog.feed_url = blog.feed_url or page.url
        if url_key(page.url) == url_key(home):
            blog.title, blog.description = page.meta.title, page.meta.description
        elif page.leads.likely_post:
            outline = page.outline
            text = "\n".join(
                x for x, z in zip(outline.lines, outline.zones, strict=True) if not z & roles.ASIDE
            )
            dates = sorted(page.meta.dates + outline.dates, key=lambda x: x.source)
            title = page.meta.headline or page.meta.shared_title or page.meta.title
            published = dates[0].value if dates else None
            blog.posts.append(
                Post(url=page.url, title=title, text=text, published=published, language=language_of(text))
            )
            for anchor in outline.anchors:
                links.setdefault(anchor.url, Link(url=anchor.url, anchors=[anchor.text], posts=[page.url]))
    blog.links = list(links.values())
    return blog
