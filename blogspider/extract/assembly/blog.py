"""A blog, assembled from all of its pages."""

from collections import Counter
from collections.abc import Iterable, Sequence

from blogspider.extract.assembly.bodies import keep_text, locate_bodies, theme_lines
from blogspider.extract.assembly.dating import settle_dates
from blogspider.extract.assembly.draft import Draft
from blogspider.extract.assembly.duplicates import merge
from blogspider.extract.assembly.labels import Labels, author_of
from blogspider.extract.assembly.outlinks import outside_links
from blogspider.extract.assembly.selection import may_be_post, posts_among
from blogspider.extract.assembly.sites import why_not_a_blog
from blogspider.extract.assembly.titles import Titles, blog_title
from blogspider.extract.language import language_of
from blogspider.extract.limits import MAX_TEXT_LENGTH
from blogspider.extract.markup.webpage import text_of_html
from blogspider.extract.page import Metadata, Page
from blogspider.model.platforms import platform_of
from blogspider.model.records import Blog, Post
from blogspider.model.urls import host_of, url_key, within

HOME_TEXT_LENGTH = 2000
UNTITLED_LENGTH = 80


def assemble(home: str, pages: Sequence[Page]) -> Blog:
    """The result does not depend on the order of the pages, which are left unchanged."""
    home_key = url_key(home)
    pages = sorted(pages, key=lambda page: (len(page.url), page.url))
    feeds = [page for page in pages if page.kind == "feed"]
    by_key = {url_key(page.url): page for page in reversed(pages) if page.kind == "html"}
    by_key = {key: by_key[key] for key in sorted(by_key) if within(key, home_key)}
    front = by_key.get(home_key) or Page(home, "html")
    feed = _main_feed(front, feeds)
    entries = {entry.key: entry for page in (*feeds, feed) if page for entry in page.entries}

    site_name = _commonest(page.meta.site_name for page in by_key.values())
    brands = platform.brands if (platform := platform_of(host_of(home))) else ()

    drafts = [Draft(page, key, entries.get(key)) for key, page in by_key.items()]
    drafts = [draft for draft in drafts if may_be_post(draft, home_key)]
    titles = Titles(drafts, {front.meta.title, site_name, *brands})
    _fill_in(drafts, titles, by_key.values())
    drafts = posts_among(drafts, home_key, has_feed=bool(feed or front.leads.feeds))
    not_a_blog = why_not_a_blog(front, by_key, drafts)
    groups = [] if not_a_blog else merge(drafts)
    labels = Labels(drafts)
    posts = [_post(group, labels, home_key) for group in groups]

    about = feed.meta if feed else Metadata()
    home_text = "\n".join(front.outline.lines)[:HOME_TEXT_LENGTH]
    return Blog(
        url=home,
        title=blog_title((site_name, titles.site_name, about.title, front.meta.title), brands) or home_key,
        description=front.meta.description or about.description,
        language=_commonest(post.language for post in posts) or language_of(home_text, front.meta.language),
        generator=_commonest(page.meta.generator for page in pages) or None,
        feed_url=feed.url if feed else next(iter(front.leads.feeds), None),
        canonical=_elsewhere(front, home_key),
        home_text=home_text,
        not_a_blog=not_a_blog,
        posts=posts,
        links=outside_links(list(by_key.values()), [group[0] for group in groups]),
    )


def _fill_in(drafts: list[Draft], titles: Titles, pages: Iterable[Page]) -> None:
    """Each step builds on the last: the title is near the body, and the date is near both."""
    theme = theme_lines(drafts)
    locate_bodies(drafts, theme)
    for draft in drafts:
        titles.settle(draft, theme)
    settle_dates(drafts, {key: day for page in pages for key, day in page.outline.listed_dates.items()})
    for draft in drafts:
        keep_text(draft, theme)


def _post(group: list[Draft], labels: Labels, home_key: str) -> Post:
    draft = group[0]
    text = (draft.text or (text_of_html(draft.entry.html) if draft.entry else ""))[:MAX_TEXT_LENGTH]
    tags, categories = labels.of(draft)
    return Post(
        url=draft.page.url,
        title=draft.title or text.partition("\n")[0][:UNTITLED_LENGTH],
        text=text,
        published=next((other.published for other in group if other.published), None),
        author=author_of(draft),
        language=language_of(f"{draft.title}\n{text}", draft.page.meta.language),
        tags=tags,
        categories=categories,
        aliases=sorted(other.key for other in group[1:]),
        canonical=_elsewhere(draft.page, home_key),
    )


def _main_feed(front: Page, feeds: list[Page]) -> Page | None:
    named = [url_key(url) for url in front.leads.feeds]
    return min(feeds, key=lambda feed: [*named, url_key(feed.url)].index(url_key(feed.url)), default=None)


def _elsewhere(page: Page, home_key: str) -> str | None:
    canonical = page.meta.canonical
    return canonical if canonical and not within(url_key(canonical), home_key) else None


def _commonest(values: Iterable[str | None]) -> str:
    counts = Counter(value for value in values if value)
    return min(counts, key=lambda value: (-counts[value], value), default="")
