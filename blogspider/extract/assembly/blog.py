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
    blog_entries,
    entry_draft,
    entry_drafts,
    final_key,
    pair_with_pages,
    script_shells,
    standing_entries,
)
from blogspider.extract.assembly.label_lists import LabelLists
from blogspider.extract.assembly.labels import Labels, author_of
from blogspider.extract.assembly.outlinks import outside_links
from blogspider.extract.assembly.paged_posts import join_paged_posts
from blogspider.extract.assembly.paywalls import drop_invitations
from blogspider.extract.assembly.selection import rejections, why_no_post
from blogspider.extract.assembly.sites import why_not_a_blog
from blogspider.extract.assembly.titles import Titles, blog_title
from blogspider.extract.homes import may_hold
from blogspider.extract.language import language_of, prose_of
from blogspider.extract.limits import MAX_TEXT_LENGTH
from blogspider.extract.markup.kinds import THE_HOME
from blogspider.extract.page import Entry, Metadata, Page
from blogspider.model.platforms import platform_of
from blogspider.model.records import Blog, Post
from blogspider.model.urls import host_of, url_key, within

HOME_TEXT_LENGTH = 2000
UNTITLED_LENGTH = 80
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
    keys = (key, final_key(key, assembly.redirects))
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
        self.rejected: dict[str, str] = {}
        self.sources: dict[str, dict[str, str]] = {}
        self._home_key = home_key = url_key(home)
        pages = sorted(pages, key=lambda page: (len(page.url), page.url))
        html = {url_key(page.url): page for page in reversed(pages) if page.kind == "html"}
        self.redirects = {
            key: url_key(x.leads.redirect) for key, x in html.items() if x.leads.redirect
        } | dict(redirects)
        front_key = final_key(home_key, self.redirects)  # The root may only lead on to /en/.
        self._front_key = front_key if within(front_key, home_key) and front_key in html else home_key
        front = html.get(self._front_key) or Page(home, "html")
        feeds = [page for page in pages if page.kind == "feed"]
        feed = _main_feed(front, feeds)
        about = feed.meta if feed else Metadata()
        entries = blog_entries(
            sorted(feeds, key=lambda page: (page is feed, not page.leads.is_archive)), home
        )
        listed = {x for key in entries for x in (key, final_key(key, self.redirects)) if may_hold(home, x)}
        self._pages = {key: html[key] for key in sorted(html) if within(key, home_key) or key in listed}
        gone = {*gone, *(final_key(key, self.redirects) for key in gone)} - {home_key}
        entries = self._without_removed(entries, gone, about.language)

        site_name = _commonest(page.meta.site_name for page in self._pages.values())
        brands = platform.brands if (platform := platform_of(host_of(home))) else ()
        drafts = self._candidates(entries)
        titles = Titles(drafts, {front.meta.title, site_name, *brands})
        _fill_in(drafts, titles, self._pages.values())
        drafts = join_paged_posts(drafts)
        drafts = self._rejecting(
            drafts, rejections(drafts, home_key, has_feed=bool(feed or front.leads.feeds))
        )
        drafts, unbacked = self._with_entries(drafts, entries, about.language)
        not_a_blog = why_not_a_blog(front, self._pages, drafts + unbacked)
        groups = [] if not_a_blog else merge(drafts) + [[draft] for draft in unbacked]
        groups = [group for group in groups if not self._is_gone(group, gone)]
        labels = Labels(drafts, LabelLists(self._pages))
        posts = [_post(group, labels, home_key) for group in groups]
        self.sources = {group[0].key: group[0].sources for group in groups}

        home_text = "\n".join(front.outline.lines)[:HOME_TEXT_LENGTH]
        linking = [*self._pages.values(), *(group[0].page for group in groups if group[0].from_feed)]
        self.blog = Blog(
            url=home,
            title=blog_title((site_name, titles.site_name, about.title, front.meta.title), brands)
            or home_key,
            description=front.meta.description or about.description,
            language=_blog_language(posts, front, about),
            generator=_commonest(page.meta.generator for page in pages) or None,
            feed_url=feed.url if feed else next(iter(front.leads.feeds), None),
            canonical=_elsewhere(front, home_key),
            home_text=home_text,
            not_a_blog=not_a_blog,
            posts=posts,
            links=outside_links(linking, [group[0] for group in groups]),
        )

    def _without_removed(
        self, entries: dict[str, Entry], gone: Collection[str], language: str
    ) -> dict[str, Entry]:
        is_closed = self._home_key in self._pages and all(page.meta.noindex for page in self._pages.values())
        standing = standing_entries(entries, self._pages, self._home_key, language)
        kept = {}
        for key, entry in entries.items():
            keys = (key, entry.page_key, final_key(entry.page_key, self.redirects))
            declared = [
                self._pages[x].meta for x in keys if x in self._pages and not (self._pages[x].leads.redirect)
            ]
            if any(x in gone for x in keys):
                self.rejected[key] = _GONE
            elif is_closed or any(meta.noindex for meta in declared):
                self.rejected[key] = "Its site asks not to index it (noindex)."
            elif any(meta.declares == "product" for meta in declared):
                self.rejected[key] = "It is a product."
            elif key in standing:
                self.rejected[key] = (
                    "The feed lists it, but it is a standing page, such as About or Archives."
                )
            else:
                kept[key] = entry
        return kept

    def _candidates(self, entries: dict[str, Entry]) -> list[Draft]:
        shells = script_shells(self._pages, entries, self._home_key)
        drafts = [Draft(page, key, entries.get(key)) for key, page in self._pages.items()]
        reasons = {x: reason for x in drafts if (reason := why_no_post(x, self._home_key, self._pages))}
        reasons |= {x: THE_HOME for x in drafts if x.key == self._front_key and not x.page.leads.likely_post}
        shell = "It shows the same as the pages of other posts, as a page that scripts fill in does."
        return self._rejecting(drafts, {x: shell for x in drafts if x.key in shells} | reasons)

    def _with_entries(
        self, drafts: list[Draft], entries: dict[str, Entry], language: str
    ) -> tuple[list[Draft], list[Draft]]:
        """The posts that have a page, and those that only the feed has."""
        left = pair_with_pages(entries.values(), drafts, self.redirects)
        shared = {entry.page_key for entry in left if entry.key != entry.page_key}
        reason = "It holds several of the feed's entries, each of which is a post."
        drafts = self._rejecting(drafts, {x: reason for x in drafts if x.key in shared and x.entry is None})
        return drafts, entry_drafts(left, self.redirects, language)

    def _rejecting(self, drafts: list[Draft], reasons: Mapping[Draft, str]) -> list[Draft]:
        self.rejected |= {draft.key: reason for draft, reason in reasons.items()}
        return [draft for draft in drafts if draft not in reasons]

    def _is_gone(self, group: list[Draft], gone: Collection[str]) -> bool:
        if group[0].key in gone:
            self.rejected |= {draft.key: _GONE for draft in group}
        return group[0].key in gone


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


def _post(group: list[Draft], labels: Labels, home_key: str) -> Post:
    draft = group[0]
    body = draft
    if draft.entry and 2 * len(draft.text) < sum(map(len, draft.entry.lines)):
        # The page shows only its opening, or needs scripts for the rest.
        body, draft.sources["text"] = entry_draft(draft.entry, ""), "the feed"
    text = body.text[:MAX_TEXT_LENGTH]
    prose = prose_of(body.lines(without=roles.CODE))
    tags, categories = labels.of(draft)
    return Post(
        url=draft.page.url,
        key=draft.key,
        title=draft.title or text.partition("\n")[0][:UNTITLED_LENGTH],
        text=text,
        published=next((other.published for other in group if other.published), None),
        author=author_of(draft),
        language=language_of(f"{draft.title}\n{prose}", draft.page.meta.language),
        tags=tags,
        categories=categories,
        aliases=sorted({key for other in group for key in (other.key, *other.aliases)} - {draft.key}),
        from_feed=draft.from_feed,
        canonical=_elsewhere(draft.page, home_key),
    )


def _blog_language(posts: list[Post], front: Page, feed: Metadata) -> str | None:
    """That of most posts. A blog in two languages has the one that it presents itself in."""
    shown = " ".join(front.outline.lines)[:HOME_TEXT_LENGTH] or f"{feed.title} {feed.description}"
    own = language_of(shown, front.meta.language or feed.language)
    is_well_used = own and sum(post.language == own for post in posts) >= SECOND_LANGUAGE_SHARE * len(posts)
    return (
        own
        if is_well_used and (front.outline.lines or not posts)
        else _commonest(post.language for post in posts) or own
    )


def _main_feed(front: Page, feeds: list[Page]) -> Page | None:
    older = {url_key(url) for feed in feeds for url in feed.leads.older}
    current = [feed for feed in feeds if not feed.leads.is_archive]
    feeds = [feed for feed in current if url_key(feed.url) not in older] or current
    named = [url_key(url) for url in front.leads.feeds]
    return min(feeds, key=lambda feed: [*named, url_key(feed.url)].index(url_key(feed.url)), default=None)


def _elsewhere(page: Page, home_key: str) -> str | None:
    canonical = page.meta.canonical
    return canonical if canonical and not within(url_key(canonical), home_key) else None


def _commonest(values: Iterable[str | None]) -> str:
    counts = Counter(value for value in values if value)
    return min(counts, key=lambda value: (-counts[value], value), default="")
