"""A blog from all of its stored pages. Crawling, refreshing and rebuilding all come here, and so agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from blogspider.crawl.pages.parsing import shows_title
from blogspider.crawl.pages.stored_page import StoredPage, redirect_chain
from blogspider.extract import Explanation, Page, assemble, explain, may_hold
from blogspider.extract.language import language_of
from blogspider.index.documents import BLOG_DETAILS
from blogspider.model.records import Blog, Link, Post
from blogspider.model.urls import url_key, within


class StoredBlog(NamedTuple):
    """All that `compose` goes by."""

    home: str
    stored: Sequence[StoredPage]
    nested: Sequence[str] = ()  # The keys of other blogs that live under this one's address.
    taken_down: frozenset[str] = frozenset()
    not_before: str | None = None  # Older posts are left out unless their pages were read.


def compose(source: StoredBlog) -> Blog:
    inputs = _Inputs(source)
    blog = assemble(inputs.home, list(inputs.pages.values()), inputs.gone, inputs.redirects)
    blog.feed_url = inputs.feed_address(blog.feed_url)
    _add_supplied(blog, source, inputs.pages)
    blog.posts = [
        post
        for post in blog.posts
        if source.taken_down.isdisjoint([post.key, *post.aliases])
        and not (post.from_feed and source.not_before and (post.published or "~") < source.not_before)
    ]
    return blog


def count_posts(source: StoredBlog) -> int:
    return len(compose(source).posts)


def explain_key(source: StoredBlog, key: str) -> Explanation:
    inputs = _Inputs(source)
    return explain(inputs.home, list(inputs.pages.values()), key, inputs.gone, inputs.redirects)


def described(url: str, posts: Sequence[Post]) -> Blog:
    """A blog of which nothing is known but some posts."""
    languages = Counter(post.language or language_of(f"{post.title} {post.text}") for post in posts)
    return Blog(
        url=url,
        title=url_key(url),
        language=max(filter(None, languages), key=languages.__getitem__, default=None),
    )


def _add_supplied(blog: Blog, source: StoredBlog, pages: Mapping[str, Page]) -> None:
    """Items that came from no page fill in what the pages do not give."""
    stored = source.stored
    if not (supplied := [(page.checked_at, item) for page in stored if (item := page.item())]):
        return
    decided = {key for post in blog.posts for key in (post.key, post.url, *post.aliases)} | source.taken_down
    decided |= {p.key for p in stored if p.gone} | {key for key, page in pages.items() if page.meta.noindex}

    def is_decided(key: str, *other_names: str) -> bool:
        is_nested = any(within(key, other) for other in source.nested)
        return is_nested or not decided.isdisjoint([key, key.partition("#")[0], *other_names])

    def still_stands(link: Link) -> bool:
        if link.posts:
            return not all(is_decided(url_key(url), url) for url in link.posts)
        return not (blog.links and url_key(blog.url) in pages)  # The home page shows the blogroll.

    listed_at, listed = next(
        ((at, set(i.post_keys)) for at, i in supplied if i.post_keys is not None), ("", set())
    )
    posts = [item.post for at, item in supplied if item.post and (at >= listed_at or item.post.key in listed)]
    if not blog.posts:
        given = [item.details for _, item in supplied if item.details]
        sources = [
            *given,
            *([blog] if any(page.parsed for page in stored) else []),
            described(blog.url, posts),
        ]
        for name in BLOG_DETAILS:
            values = [getattr(each, name) for each in sources]
            setattr(blog, name, next(filter(None, values), values[-1]))
        blog.not_a_blog = None
    blog.posts += sorted((p for p in posts if not is_decided(p.key, p.url, *p.aliases)), key=lambda p: p.key)
    links, read = next((i.links for _, i in supplied if i.links), []), {url_key(x.url) for x in blog.links}
    blog.links += [link for link in links if url_key(link.url) not in read and still_stands(link)]


class _Inputs:
    def __init__(self, source: StoredBlog) -> None:
        home, blog_key = source.home, url_key(source.home)
        self._stored = {each.key: each for each in sorted(source.stored, key=lambda each: each.key)}

        def is_nested(key: str) -> bool:
            return any(within(key, other) for other in source.nested)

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
            if each.location and (not each.parsed or (each.is_feed and each.moved))
        }
        titles = {entry.page_key: entry.title for page in self.pages.values() for entry in page.entries}
        self.gone = source.taken_down | {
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
