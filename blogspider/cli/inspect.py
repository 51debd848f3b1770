"""`blogspider inspect`: whether an address is indexed, and what was read from it or why it is no post."""

import argparse
import textwrap
from collections.abc import Iterator

from blogspider.cli.status import why_unknown
from blogspider.config import Config
from blogspider.crawl.exclusions import read_exclusions
from blogspider.crawl.pages.composing import StoredBlog, explain_key
from blogspider.crawl.pages.stored_page import StoredPage, read_pages
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.lookup import find_blog, find_post
from blogspider.index.store import Store
from blogspider.index.verdicts import read_removals
from blogspider.model.clock import local
from blogspider.model.records import Json, Post
from blogspider.model.urls import url_key
from blogspider.seeds import web_address
from blogspider.terminal import counted, printable

FIELDS = ("title", "published", "author", "language", "tags", "categories", "text")
SHOWN_LENGTH = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the address of a post, or of any other page of a blog")
    parser.epilog = "It fetches nothing. For a page that was never crawled, there is: scrapy parse URL"


def run(args: argparse.Namespace, config: Config) -> None:
    if not web_address(args.url):
        raise BadInput(f'"{args.url}" is not an address, such as https://blog.example/hello.')
    store = open_store(config, write=False)
    store.refresh("blogs", "posts", "pages", "verdicts")
    for line in _lines(store, args.url.strip()):
        print(printable(line))


def _lines(store: Store, address: str) -> Iterator[str]:
    indexed, removals = find_post(store, address), read_removals(store)
    if (blog := find_blog(store, indexed["blog_url"] if indexed else address)) is None:
        raise BadInput(why_unknown(store, address))
    key = indexed["key"] if indexed else url_key(address)
    yield f"{address} is {'indexed, as a post of' if indexed else 'not indexed. It belongs to'} {blog['url']}"
    if key in removals.posts or removals.covers(blog["key"]):
        yield "You took it down." if key in removals.posts else "You removed its blog."
        return
    pages = read_pages(store, blog["key"])
    if stored := pages.get(url_key(address)):
        yield _last_answer(stored)
    nested = read_exclusions(store).blogs_inside(blog["key"])
    source = StoredBlog(blog["url"], list(pages.values()), nested, removals.posts, blog.get("not_before"))
    explanation = explain_key(source, key)
    if explanation.post is None:
        what = (
            f"It is a {stored.kind}."
            if stored and stored.kind in ("feed", "sitemap")
            else explanation.why_not
        )
        yield f"Why it is no post: {what}"
        return
    if not indexed:
        yield "It reads as a post, so a pipeline or --max-posts left it out, or its crawl is under way."
    elif blog.get("hidden"):
        yield "Its blog is hidden from the results; `blogspider status` says why."
    yield from _fields(explanation.post, explanation.sources, indexed)


def _last_answer(stored: StoredPage) -> str:
    if stored.failure:
        what = str(stored.failure)
    elif stored.target:
        what = f"redirects to {stored.target}"
    elif not stored.status:
        return "It is waiting to be fetched."
    else:
        what = f"answered with HTTP {stored.status}"
    return f"At the last check, {local(stored.checked_at)}, it {what}."


def _fields(post: Post, sources: dict[str, str], indexed: Json | None) -> Iterator[str]:
    for name in FIELDS:
        value = getattr(post, name)
        shown = textwrap.shorten(", ".join(value) if isinstance(value, list) else value or "", SHOWN_LENGTH)
        yield f"{name:<11}{shown or '-'}" + (
            f" ({counted(len(value), 'character')})" if name == "text" else ""
        )
        if value and name in sources:
            yield f"{'':<11}from {sources[name]}"
        if indexed and indexed.get(name) != value:
            yield f"{'':<11}indexed otherwise, by a pipeline or before the last fetch"
    if post.aliases:
        yield f"{'also at':<11}{', '.join(post.aliases)}"
