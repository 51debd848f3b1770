"""Feed entries as posts. An entry's page improves it where there is one, and never duplicates it."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from blogspider.extract.assembly.draft import Draft, is_in_menu
from blogspider.extract.dates import is_near
from blogspider.extract.homes import may_hold
from blogspider.extract.page import FeedEntry, Metadata, Outline, Page
from blogspider.extract.paths import is_standing_name, is_standing_page, names_a_list, names_an_index
from blogspider.extract.text import folded
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, url_key, within

MAX_REDIRECTS = 10
OPENING_LENGTH = 30


def blog_entries(feeds: Sequence[Page], home: str) -> dict[str, FeedEntry]:
    """The entries at the blog's own addresses, by key. A later feed corrects an earlier one."""
    entries: dict[str, FeedEntry] = {}
    home_key, platform = url_key(home), platform_of(host_of(home))
    for feed in feeds:
        is_platforms = platform is not None and platform_of(host_of(feed.url)) is platform
        for entry in feed.entries:
            if within(entry.page_key, home_key) or (is_platforms and may_hold(home, entry.page_key)):
                entries[entry.key] = _completed(entry, entries[entry.key]) if entry.key in entries else entry
    return dict(sorted(entries.items()))


def final_key(key: str, redirects: Mapping[str, str]) -> str:
    for _ in range(MAX_REDIRECTS):
        if key not in redirects:
            break
        key = redirects[key]
    return key


def standing_entries(
    entries: Mapping[str, FeedEntry], pages: Mapping[str, Page], home_key: str, language: str
) -> set[str]:
    """Hugo and others list About, Search and Archives too. An address alone is no proof."""
    dated = sum(bool(entry.published) for entry in entries.values())
    has_dates, are_few_undated = dated > 0, 2 * dated >= len(entries)  # If most are undated, posts are too.

    def is_titled_so(entry: FeedEntry) -> bool:
        return is_standing_name(entry.title) or names_an_index("/" + entry.title)

    def is_standing(entry: FeedEntry) -> bool:
        key = entry.page_key
        if entry.key != key:
            return is_titled_so(entry) and key == home_key
        is_undated = has_dates and not (entry.published or entry.updated)
        is_placed_so = is_standing_page(key[len(home_key) :], language) or names_an_index(key)
        if not (is_undated or is_placed_so):
            return not entry.lines and key not in pages and is_titled_so(entry)
        if is_titled_so(entry) or (is_undated and (is_placed_so or names_a_list(key))):
            return True
        is_empty = not entry.lines and (
            names_an_index(key) or (is_undated and are_few_undated and key not in pages)
        )
        return is_empty or is_in_menu(key, pages.values())

    return {key for key, entry in entries.items() if is_standing(entry)}


def script_shells(pages: Mapping[str, Page], entries: Mapping[str, FeedEntry], home_key: str) -> set[str]:
    """The keys of pages that read the same as the home page, or as the page of another entry."""
    texts = {key: tuple(page.outline.lines) for key, page in pages.items()}
    titled = {(texts[key], entry.title) for key, entry in entries.items() if key in texts}
    shared = {text for text, count in Counter(text for text, _ in titled).items() if count > 1}
    return {
        key
        for key, text in texts.items()
        if text in shared or (key in entries and text == texts.get(home_key))
    }


def pair_with_pages(
    entries: Collection[FeedEntry], drafts: Sequence[Draft], redirects: Mapping[str, str]
) -> list[FeedEntry]:
    """Gives each entry to the post that has it at another address, and returns those that are left."""
    by_key = {draft.key: draft for draft in drafts}
    unlisted = [draft for draft in drafts if draft.entry is None]
    by_title: dict[str, list[Draft]] = {}
    for draft in drafts:
        by_title.setdefault(folded(draft.title), []).append(draft)
    canonicals = Counter(url_key(draft.page.meta.canonical) for draft in drafts)
    by_key |= {
        key: x
        for x in unlisted
        if canonicals[key := url_key(x.page.meta.canonical)] == 1 and key not in by_key
    }
    left = []
    for entry in entries:
        found = by_key.get(entry.key) or by_key.get(final_key(entry.key, redirects))
        if found is None and entry.title and by_title:
            namesakes = by_title.get(folded(entry.title), ())
            found = next((x for x in namesakes if _is_same_post(entry, x)), None)
        if found is None:
            left.append(entry)
        elif found.key != entry.key:
            found.aliases.append(entry.key)
            if found.entry is None:
                found.entry, found.published = entry, found.published or entry.published
    return left


def entry_drafts(
    entries: Collection[FeedEntry], redirects: Mapping[str, str], prominence: Mapping[str, int], language: str
) -> list[Draft]:
    """A draft for each distinct entry. A feed that changed its addresses has some twice."""
    keys = {entry.key for entry in entries}
    drafts: dict[object, Draft] = {}

    def preference(entry: FeedEntry) -> tuple[bool, int, bool]:
        return entry.key in redirects, prominence[entry.page_key], "~" not in entry.key.partition("#")[2]

    for entry in sorted(entries, key=preference):
        target = final_key(entry.key, redirects)
        content = (entry.title, entry.published, *entry.lines) if entry.title or entry.lines else entry.key
        if twin := drafts.get(content) or (drafts.get(target) if target in keys else None):
            twin.aliases.append(entry.key)
        elif entry.title or entry.lines:
            drafts[content] = drafts[entry.key] = entry_draft(entry, language)
    return list(dict.fromkeys(drafts.values()))


def entry_draft(entry: FeedEntry, language: str) -> Draft:
    blank = [0] * len(entry.lines)
    outline = Outline(entry.lines, blank, entry.zones, anchors=entry.anchors)
    return Draft(
        Page(entry.url, "html", meta=Metadata(language=language), outline=outline),
        entry.key,
        entry,
        end=len(blank),
        kept=list(range(len(blank))),
        title=entry.title,
        published=entry.published or entry.updated,
        from_feed=True,
        sources=dict.fromkeys(("title", "published", "text"), "the feed"),
    )


def _completed(entry: FeedEntry, earlier: FeedEntry) -> FeedEntry:
    if earlier.is_whole and not entry.is_whole:
        entry = replace(
            entry, lines=earlier.lines, zones=earlier.zones, anchors=earlier.anchors, is_whole=True
        )
    return replace(
        entry, labels=entry.labels or earlier.labels, categories=entry.categories or earlier.categories
    )


def _is_same_post(entry: FeedEntry, draft: Draft) -> bool:
    """For two with the same title."""
    is_same_day = bool(entry.published and draft.published and is_near(entry.published, draft.published[:10]))
    if draft.entry:  # Which the feed lists apart.
        return is_same_day and entry.lines[:1] == draft.entry.lines[:1]
    if is_same_day or entry.page_key == draft.key:
        return True
    opening = folded(entry.lines[0])[:OPENING_LENGTH] if entry.lines else ""
    return (
        len(opening) == OPENING_LENGTH
        and opening in folded(draft.text[:2000])
        and not (entry.published and draft.published)
    )
