"""A blog, assembled from all of its pages."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType

import msgspec

from blogspider.extract import roles
from blogspider.extract.assembly.bodies import keep_text, locate_bodies, theme_lines
from blogspider.extract.assembly.dating import settle_dates
from blogspider.extract.assembly.draft import Draft
from blogspider.extract.assembly.duplicates import merge
from blogspider.extract.assembly.entries import (
    entry_drafts,
    pair_with_pages,
    script_shells,
    standing_entries,
)
from blogspider.extract.assembly.inputs import BlogInputs
from blogspider.extract.assembly.label_lists import LabelLists
from blogspider.extract.assembly.labels import Labels
from blogspider.extract.assembly.outlinks import outside_links
from blogspider.extract.assembly.paged_posts import join_paged_posts
from blogspider.extract.assembly.paywalls import drop_invitations
from blogspider.extract.assembly.posts import canonical_elsewhere, finished_post
from blogspider.extract.assembly.prominence import prominence
from blogspider.extract.assembly.selection import rejections, why_no_candidate
from blogspider.extract.assembly.sites import why_not_a_blog
from blogspider.extract.assembly.titles import Titles, blog_title
from blogspider.extract.language import language_of
from blogspider.extract.markup.kinds import THE_HOME
from blogspider.extract.page import FeedEntry, Metadata, Outline, Page
from blogspider.extract.paths import is_standing_page
from blogspider.model.platforms import platform_of
from blogspider.model.records import Blog, Post
from blogspider.model.urls import host_of

HOME_TEXT_LENGTH = 2000
SECOND_LANGUAGE_SHARE = 1 / 3
_GONE = "It was deleted or taken down."
NO_REDIRECTS: Mapping[str, str] = MappingProxyType({})


class Explanation(msgspec.Struct, kw_only=True):
    """What was read from one address."""

    post: Post | None = None
    why_not: str | None = None  # Why it is no post, in plain words.
    sources: dict[str, str] = {}  # For each of the post's fields, the markup that it came from.


def assemble(
    home: str,
    pages: Sequence[Page],
    gone: Collection[str] = frozenset(),
    redirects: Mapping[str, str] = NO_REDIRECTS,
) -> Blog:
    """The result does not depend on the order of the pages, which are left unchanged.

    `gone` has the keys of posts that were deleted or taken down. `redirects` maps key to key.
    """
    return _Assembly(home, pages, gone, redirects).blog


def explain(
    home: str,
    pages: Sequence[Page],
    key: str,
    gone: Collection[str] = frozenset(),
    redirects: Mapping[str, str] = NO_REDIRECTS,
) -> Explanation:
    """What `assemble` makes of one key."""
    assembly = _Assembly(home, pages, gone, redirects)
    keys = (key, assembly.inputs.final_key(key))
    for post in assembly.blog.posts:
        if any(x == post.key or x in post.aliases for x in keys):
            return Explanation(post=post, sources=assembly.sources[post.key])
    reason = next((assembly.rejected[x] for x in keys if x in assembly.rejected), assembly.blog.not_a_blog)
    return Explanation(
        why_not=reason or "No page was read at this address, and the blog's feed does not list it."
    )


class _Assembly:
    """The blog, and how each of its addresses was judged."""

    def __init__(
        self, home: str, pages: Sequence[Page], gone: Collection[str], redirects: Mapping[str, str]
    ) -> None:
        self.inputs = inputs = BlogInputs(home, pages, redirects)
        self.rejected: dict[str, str] = {}
        self._prominence = prominence(inputs)
        self._gone = {*gone, *map(inputs.final_key, gone)} - {inputs.home_key}
        front, about, home_key = inputs.front, inputs.feed_meta, inputs.home_key
        site_name = _commonest(page.meta.site_name for page in inputs.pages.values())
        brands = platform.brands if (platform := platform_of(host_of(home))) else ()

        entries = self._live_entries()
        drafts = self._candidates(entries)
        usual = [x for x in drafts if not is_standing_page(x.key[len(home_key) :], x.page.meta.language)]
        titles = Titles(usual or drafts, {front.meta.title, site_name, *brands})
        _fill_in(drafts, titles, inputs.pages.values())
        drafts = join_paged_posts(drafts)
        has_feed = bool(inputs.feed or front.leads.feeds)
        drafts = self._rejecting(drafts, rejections(drafts, home_key, has_feed=has_feed))
        drafts, unbacked = self._with_entries(drafts, entries)
        not_a_blog = why_not_a_blog(front, inputs.pages, drafts + unbacked)
        groups = [] if not_a_blog else merge(drafts, self._prominence) + [[draft] for draft in unbacked]
        self.rejected |= {x.key: _GONE for group in groups if group[0].key in self._gone for x in group}
        groups = [group for group in groups if group[0].key not in self._gone]

        labels = Labels(drafts, LabelLists(inputs.pages))
        posts = [finished_post(group, labels, home_key) for group in groups]
        firsts = [group[0] for group in groups]
        self.sources = {draft.key: draft.sources for draft in firsts}
        title = blog_title((site_name, titles.site_name, about.title, front.meta.title), brands)
        home_text = _home_text(front.outline)
        self.blog = Blog(
            url=home,
            title=title or home_key,
            description=front.meta.description or about.description,
            language=_blog_language(posts, home_text, front, about),
            generator=_commonest(page.meta.generator for page in pages) or None,
            feed_url=inputs.feed.url if inputs.feed else next(iter(front.leads.feeds), None),
            canonical=canonical_elsewhere(front, home_key),
            home_text=home_text,
            not_a_blog=not_a_blog,
            posts=posts,
            links=outside_links([*inputs.pages.values(), *(x.page for x in firsts if x.from_feed)], firsts),
        )

    def _live_entries(self) -> dict[str, FeedEntry]:
        inputs, pages = self.inputs, self.inputs.pages
        is_closed = inputs.home_key in pages and all(page.meta.noindex for page in pages.values())
        standing = standing_entries(inputs.entries, pages, inputs.home_key, inputs.feed_meta.language)
        live = {}
        for key, entry in inputs.entries.items():
            keys = (key, entry.page_key, inputs.final_key(entry.page_key))
            declared = [pages[x].meta for x in keys if x in pages and not pages[x].leads.redirect]
            if not self._gone.isdisjoint(keys):
                self.rejected[key] = _GONE
            elif is_closed or any(meta.noindex for meta in declared):
                self.rejected[key] = "Its site asks not to index it (noindex)."
            elif any(meta.declares == "product" for meta in declared):
                self.rejected[key] = "It is a product."
            elif key in standing:
                self.rejected[key] = "The feed lists it, but it is a standing page, such as About."
            else:
                live[key] = entry
        return live

    def _candidates(self, entries: dict[str, FeedEntry]) -> list[Draft]:
        pages, home_key, front_key = self.inputs.pages, self.inputs.home_key, self.inputs.front_key
        drafts = [Draft(page, key, entries.get(key)) for key, page in pages.items()]
        shells = script_shells(pages, entries, home_key)
        shell = "It shows the same as the pages of other posts, as a page that scripts fill in does."
        reasons = {x: shell for x in drafts if x.key in shells}
        reasons |= {x: reason for x in drafts if (reason := why_no_candidate(x, home_key, pages))}
        reasons |= {x: THE_HOME for x in drafts if x.key == front_key and not x.page.leads.likely_post}
        return self._rejecting(drafts, reasons)

    def _with_entries(
        self, drafts: list[Draft], entries: dict[str, FeedEntry]
    ) -> tuple[list[Draft], list[Draft]]:
        """The posts that have a page, and those that only the feed has."""
        left = pair_with_pages(entries.values(), drafts, self.inputs.redirects)
        shared = {entry.page_key for entry in left if entry.key != entry.page_key}
        reason = "It holds several of the feed's entries, each of which is a post."
        drafts = self._rejecting(drafts, {x: reason for x in drafts if x.key in shared and x.entry is None})
        return drafts, entry_drafts(
            left, self.inputs.redirects, self._prominence, self.inputs.feed_meta.language
        )

    def _rejecting(self, drafts: list[Draft], reasons: Mapping[Draft, str]) -> list[Draft]:
        self.rejected |= {draft.key: reason for draft, reason in reasons.items()}
        return [draft for draft in drafts if draft not in reasons]


def _fill_in(drafts: list[Draft], titles: Titles, pages: Iterable[Page]) -> None:
    """Each step builds on the last: the title is near the body, and the date is near both."""
    theme = theme_lines(drafts)
    locate_bodies(drafts, theme)
    for draft in drafts:
        titles.settle(draft, theme)
    settle_dates(drafts, {key: day for page in pages for key, day in page.outline.listed_dates.items()})
    for draft in drafts:
        keep_text(draft, theme)
    drop_invitations(drafts)


def _home_text(outline: Outline) -> str:
    lines = zip(outline.lines, outline.zones, strict=True)
    return "\n".join(line for line, zone in lines if not zone & roles.PICTURE)[:HOME_TEXT_LENGTH]


def _blog_language(posts: list[Post], home_text: str, front: Page, feed: Metadata) -> str | None:
    """That of most posts. A blog in two languages has the one that it presents itself in."""
    shown = home_text.replace("\n", " ") or f"{feed.title} {feed.description}"
    own = language_of(shown, front.meta.language or feed.language)
    languages = [post.language for post in posts]
    if own and home_text and languages.count(own) >= SECOND_LANGUAGE_SHARE * len(posts):
        return own
    return _commonest(languages) or own


def _commonest(values: Iterable[str | None]) -> str:
    counts = Counter(value for value in values if value)
    return min(counts, key=lambda value: (-counts[value], value), default="")
