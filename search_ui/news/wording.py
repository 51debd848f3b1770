"""A digest in words: as plain text, as Markdown and as an Atom feed."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from blogspider.model.clock import parse_iso
from blogspider.terminal import counted, printable
from search_ui.atom import atom
from search_ui.markup import web_address
from search_ui.news.digest import Digest, Feeds, NamedBlog, TopicNews
from search_ui.publisher import Publisher

# Markup, HTML, formulas and mentions, and what makes a bare address a link.
_MARKDOWN = re.compile(r"[\\`*_\[\]{}<>&|~#$@]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_IN_DESTINATION = re.compile(r"[\s<>\\()|`]|&(?=#?\w+;)")


class Style(NamedTuple):
    """Each takes crawled text as it is. No line starts with such text, where more of it would be markup."""

    text: Callable[[str], str]
    link: Callable[[str, str], str]
    heading: str
    item: str


def _escaped(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).strip()


def _markdown_link(text: str, url: str) -> str:
    if not web_address(url):
        return f"\u201c{_escaped(text)}\u201d"
    destination = _IN_DESTINATION.sub(lambda found: "&amp;" if found[0] == "&" else quote(found[0]), url)
    return f"[{_escaped(text)}]({printable(destination).replace(' ', '%20')})"


TEXT = Style(printable, lambda text, url: printable(f"{text} <{url}>"), "== ", "  * ")
MARKDOWN = Style(_escaped, _markdown_link, "## ", "- ")


def worded(digest: Digest, style: Style) -> str:
    blocks = [[f"New posts of the last {_days(digest.days)}. {_reading(digest.feeds)}".strip()]]
    for section in digest.topics:
        posts = digest.posts_on(section)
        lines = [
            f"{style.item}{style.link(post.title or post.url, post.url)}, "
            f"{style.text(post.blog_title)}, {(post.published or '')[:10]}"
            for post in posts
        ]
        heading = style.heading + style.text(section.topic or "Other blogs")
        blocks += [[heading], [_tally(section, len(posts), style)], lines, list(_newcomers(section, style))]
    if not digest.topics:
        blocks.append([f"No new post from {counted(digest.feeds.blogs, 'blog')}."])
    if digest.cited:
        blocks += [
            [f"{style.heading}Linked by several blogs"],
            [style.item + it for it in _cited(digest, style)],
        ]
    if digest.rising:
        blocks += [[f"{style.heading}Rising topics"], [_rising(digest, style)]]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def as_atom(
    digest: Digest,
    topics: Sequence[str],
    publisher: Publisher,
    url: str | None,
    page_url: str | None,
    feed_id: str | None = None,
) -> bytes:
    """Its entries are the posts, each with its topic as a category. The rest is in its subtitle."""
    title = f"{publisher.name}: news" + (f" on {', '.join(topics)}" if topics else "")
    posts = [replace(p, tags=list(dict.fromkeys(filter(None, [p.topic, *p.tags])))) for p in digest.posts]
    return atom(title, url, page_url, posts, feed_id=feed_id, subtitle=_summary(digest), publisher=publisher)


def _summary(digest: Digest) -> str:
    sentences = [
        _reading(digest.feeds),
        *(f"No blog fits {section.topic}." for section in digest.topics if not section.blogs),
        *(sentence for section in digest.topics for sentence in _newcomers(section, TEXT)),
        *(f"Linked by several blogs: {each}." for each in _cited(digest, TEXT)),
        _rising(digest, TEXT) if digest.rising else "",
    ]
    return " ".join(filter(None, sentences))


def _reading(feeds: Feeds) -> str:
    """When the feeds were read, and what that leaves unknown."""
    sentences = []
    if feeds.oldest_read and feeds.last_read:
        oldest, last = _minute(feeds.oldest_read), _minute(feeds.last_read)
        sentences.append(
            f"Feeds were last read {f'at {last}' if oldest == last else f'between {oldest} and {last}'}."
        )
    if feeds.unread:
        sentences.append(f"The last check failed, or there was none, for {counted(feeds.unread, 'blog')}.")
    if feeds.undated:
        sentences.append(
            f"Posts have no dates on {counted(feeds.undated, 'blog')}, so none of those counts as new."
        )
    return " ".join(sentences)


def _tally(section: TopicNews, listed: int, style: Style) -> str:
    read_as = f"Read as {style.text(section.read_as)}. " if section.read_as else ""
    if not section.blogs:
        return f"{read_as}No blog fits this topic."
    posts = counted(section.new_posts, "new post") if section.new_posts else "No new post"
    here = f"; {listed or 'none'} listed here" if listed < section.new_posts else ""
    return f"{read_as}{posts} from {counted(section.blogs, 'blog')}{here}."


def _newcomers(section: TopicNews, style: Style) -> Iterator[str]:
    if section.newcomers:
        links = ", ".join(style.link(blog.title, blog.url) for blog in section.newcomers)
        yield f"New to {style.text(section.topic or '')}: {links}."


def _cited(digest: Digest, style: Style) -> list[str]:
    return [f"{style.link(page.title, page.url)}, by {_names(page.blogs, style)}" for page in digest.cited]


def _rising(digest: Digest, style: Style) -> str:
    topics = (f"{style.text(topic.label)} ({counted(topic.blogs, 'blog')})" for topic in digest.rising)
    return f"Named far more than usual: {', '.join(topics)}."


def _names(blogs: Sequence[NamedBlog], style: Style) -> str:
    return ", ".join(style.text(blog.title) for blog in blogs)


def _days(days: int) -> str:
    return "day" if days == 1 else f"{days} days"


def _minute(instant: str) -> str:
    return f"{parse_iso(instant).astimezone():%Y-%m-%d %H:%M %Z}"
