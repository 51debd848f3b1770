"""The fields of one row as a record, within the limits that a crawl keeps. Raises BadRow."""

import json
import re
from contextlib import suppress
from functools import partial
from urllib.parse import quote, unquote

from blogspider.extract import is_feed_of, limits, may_hold
from blogspider.extract.addresses import resolve_absolute
from blogspider.extract.assembly.labels import cleaned_labels
from blogspider.extract.assembly.outlinks import MAX_ANCHORS
from blogspider.extract.assembly.posts import UNTITLED_LENGTH
from blogspider.extract.dates import Calendar
from blogspider.extract.language import language_of, prose_of
from blogspider.extract.markup.webpage import read_fragment
from blogspider.extract.text import plain, storable, tidy
from blogspider.index.documents import LINKING_POSTS_KEPT
from blogspider.model.records import Blog, Json, Link, Post
from blogspider.model.urls import url_key
from blogspider.seeds import web_address

MAX_ALIASES = 20
MAX_LINKING_PAGES = 100_000
_HTML = re.compile(r"\s*<(p|div|h[1-6]|article|section|figure|blockquote|ul|ol|!--)[\s>]", re.IGNORECASE)
_NO_VALUE = frozenset({"null", "none", "nan", "nat", "n/a", "na", "-"})  # As programs write an empty cell.


class BadRow(Exception):
    pass


def blog_in(fields: Json) -> Blog:
    home = address_in(fields, "blog_url")
    feed = _address(_text(fields, "feed_url"))
    return Blog(
        url=home,
        title=plain(_text(fields, "blog_title"), limits.MAX_TITLE_LENGTH),
        description=_line(fields, "description", limits.MAX_DESCRIPTION_LENGTH),
        # Anyone can write a feed that speaks for a blog. If it lies elsewhere, the home page must name it.
        feed_url=feed if feed and is_feed_of(feed, home) else None,
        language=_language(fields),
    )


def post_in(fields: Json, home: str, calendar: Calendar, *, is_packed: bool) -> tuple[Post, str | None]:
    """With a remark if its date cannot be used. A pack's posts were read from their markup long ago."""
    name = tidy if is_packed else partial(plain, limit=limits.MAX_TITLE_LENGTH)
    url, title = address_in(fields, "url"), name(_line(fields, "title", limits.MAX_TITLE_LENGTH))
    text = _text(fields, "text")
    if not is_packed and _HTML.match(text) and text.rstrip().endswith(">"):
        lines = read_fragment(storable(text), url, title).lines
    else:
        lines = list(filter(None, map(tidy, text[: limits.MAX_TEXT_LENGTH].splitlines())))
    if not (title or lines):
        raise BadRow("it has neither a title nor a text")
    key = url_key(url)
    if part := quote(unquote(storable(_text(fields, "url")).partition("#")[2].strip()[:200]), "/!?=&:@,"):
        url, key = f"{url}#{part}", f"{key}#{part}"
    if (given := _line(fields, "key", limits.MAX_URL_LENGTH)).partition("#")[0] == url_key(url):
        key = given
    published, remark = _date(_line(fields, "published", 200), calendar)
    aliases = (tidy(alias)[: limits.MAX_URL_LENGTH] for alias in _list(fields, "aliases")[:MAX_ALIASES])
    post = Post(
        url=url,
        key=key,
        title=title or lines[0][:UNTITLED_LENGTH],
        text="\n".join(lines)[: limits.MAX_TEXT_LENGTH],
        published=published,
        author=_line(fields, "author", limits.MAX_NAME_LENGTH) or None,
        language=(is_packed and _language(fields))
        or language_of(f"{title}\n{prose_of(lines)}", _text(fields, "language").strip()),
        tags=cleaned_labels(map(name, _list(fields, "tags"))),
        categories=cleaned_labels(map(name, _list(fields, "categories"))),
        aliases=[alias for alias in aliases if may_hold(home, alias)],
        from_feed=True,
    )
    return post, remark


def link_in(fields: Json) -> Link:
    pages = fields.get("pages")
    return Link(
        url=address_in(fields, "url"),
        anchors=[tidy(text)[: limits.MAX_NAME_LENGTH] for text in _list(fields, "anchors")[:MAX_ANCHORS]],
        pages=min(max(pages, 1), MAX_LINKING_PAGES) if type(pages) is int else 1,
        posts=[storable(url) for url in _list(fields, "posts")[:LINKING_POSTS_KEPT] if _address(url)],
        followed=fields.get("followed") is True,
        sponsored=fields.get("sponsored") is True,
        blogroll=fields.get("blogroll") is True,
    )


def address_in(fields: Json, name: str) -> str:
    if not (text := _text(fields, name).strip()):
        raise BadRow(f"it has no {name}")
    if not (url := _address(text)):
        raise BadRow(f"its {name} is not an http or https address")
    return url


def _address(text: str) -> str | None:
    """Spelt as a crawl would have it."""
    text = text.strip()
    if not text.startswith(("http://", "https://")) or "@" in text:
        text = web_address(text) or ""
    resolved = resolve_absolute(text) if text and text.isprintable() else None
    return resolved.url if resolved else None


def _date(text: str, calendar: Calendar) -> tuple[str | None, str | None]:
    if not text or text.lower() in _NO_VALUE:
        return None, None
    read = calendar.read(text, expected=False)
    if read and read.day_first in (None, read.value):
        return read.value, None
    fault = "can be read in two ways" if read else "is not a plausible date"
    return None, f'"{text[:40]}" {fault}, so the post has none. Write it as 2024-03-10.'


def _language(fields: Json) -> str | None:
    return code if re.fullmatch("[a-z]{2}", code := _text(fields, "language")) else None


def _text(fields: Json, name: str) -> str:
    value = fields.get(name)
    if isinstance(value, dict | list):
        raise BadRow(f"its {name} is not text")
    return "" if value is None or value != value else str(value)  # Only NaN differs from itself.


def _line(fields: Json, name: str, limit: int) -> str:
    return tidy(_text(fields, name)[: limit * 10])[:limit].rstrip()


def _list(fields: Json, name: str) -> list[str]:
    """In a table's cell it may be JSON, a printed Python list, or names with , ; or | between them."""
    value = fields.get(name)
    if isinstance(value, str) and (text := value.strip()):
        value = [each.strip("[]\"' ") if text[0] == "[" else each for each in re.split("[,;|]", text)]
        with suppress(ValueError, RecursionError):
            value = json.loads(text) if text[0] == "[" else value
    if isinstance(value, dict) or (
        isinstance(value, list) and any(isinstance(x, dict | list) for x in value)
    ):
        raise BadRow(f"its {name} are not a list of names")
    return [str(each) for each in value if each is not None] if isinstance(value, list) else []
