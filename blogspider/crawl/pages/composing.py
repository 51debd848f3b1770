"""A blog from all of its stored pages. Crawling, refreshing and rebuilding all come here, and so agree."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from blogspider.crawl.pages.parsing import shows_title
from blogspider.crawl.pages.stored_page import StoredPage, redirect_chain
from blogspider.extract import Explanation, Page, assemble, explain, may_hold
from blogspider.model.records import Blog
from blogspider.model.urls import url_key, within


class Material(NamedTuple):
    home: str
    stored: Sequence[StoredPage]
    nested: Sequence[str] = ()  # The keys of other blogs that live under this one's address.
    taken_down: frozenset[str] = frozenset()
    not_before: str | None = None  # Older posts are left out unless their pages were read.


def compose(material: Material) -> Blog:
    reading = _Reading(material)
    blog = assemble(reading.home, list(reading.pages.values()), reading.gone, reading.redirects)
    blog.feed_url = reading.feed_address(blog.feed_url)
    blog.posts = [
        post
        for post in blog.posts
        if material.taken_down.isdisjoint(post.aliases)
        and not (post.from_feed and material.not_before and (post.published or "~") < material.not_before)
    ]
    return blog


def count_posts(material: Material) -> int:
    return len(compose(material).posts)


def explain_key(material: Material, key: str) -> Explanation:
    reading = _Reading(material)
    return explain(reading.home, list(reading.pages.values()), key, reading.gone, reading.redirects)


class _Reading:
    def __init__(self, material: Material) -> None:
        home, blog_key = material.home, url_key(material.home)
        self._stored = {each.key: each for each in sorted(material.stored, key=lambda each: each.key)}

        def is_nested(key: str) -> bool:
            return any(within(key, other) for other in material.nested)

        self.pages: dict[str, Page] = {
            key: page
            for key, each in self._stored.items()
            if (each.is_feed or may_hold(home, key)) and not is_nested(key) and (page := each.page())
        }
        self._front = self.pages.get(blog_key)
        # Its present spelling, after a change to https for example.
        self.home = (
            self._front.leads.home if self._front and url_key(self._front.leads.home) == blog_key else home
        )
        self.redirects = {
            key: url_key(each.location)
            for key, each in self._stored.items()
            if each.location and not each.parsed
        }
        titles = {entry.page_key: entry.title for page in self.pages.values() for entry in page.entries}
        self.gone = material.taken_down | {
            key for key, title in titles.items() if is_nested(key) or self._is_gone(key, title)
        }

    def feed_address(self, assumed: str | None) -> str | None:
        """The first feed that works, at the address that permanent redirects lead to."""
        named = self._front.leads.feeds if self._front else []
        feeds = [p.url for p in self.pages.values() if p.kind == "feed" and not p.leads.is_archive]
        chains = [
            list(redirect_chain(url, self._stored)) for url in [*named, *filter(None, [assumed]), *feeds]
        ]
        for chain in chains:
            if chain and chain[-1].is_feed and not chain[-1].gone:
                return next((hop.url for hop in chain if not hop.moved), chain[0].url)
        failing = (hop.url for chain in chains for hop in chain if hop.is_feed and not hop.gone)
        return next(failing, next(iter(named), None))

    def _is_gone(self, key: str, title: str) -> bool:
        if key not in self._stored or not self._stored[key].gone:
            return False
        end = list(redirect_chain(self._stored[key].url, self._stored))[-1]
        if (page := self.pages.get(end.key)) is None:
            return True
        is_a_post_of_its_own = end.likely_post and self._texts[tuple(page.outline.lines)] == 1
        return not (is_a_post_of_its_own or (title and shows_title(page, title)))

    @cached_property
    def _texts(self) -> Counter[tuple[str, ...]]:
        return Counter(tuple(page.outline.lines) for page in self.pages.values())
