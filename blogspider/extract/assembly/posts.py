"""From the drafts of one post to its record."""

from blogspider.extract import roles
from blogspider.extract.assembly.draft import Draft
from blogspider.extract.assembly.entries import entry_draft
from blogspider.extract.assembly.labels import Labels, author_of
from blogspider.extract.language import language_of, prose_of
from blogspider.extract.limits import MAX_TEXT_LENGTH
from blogspider.extract.page import Page
from blogspider.model.records import Post
from blogspider.model.urls import url_key, within

UNTITLED_LENGTH = 80


def finished_post(group: list[Draft], labels: Labels, home_key: str) -> Post:
    draft = body = group[0]
    if draft.entry and not draft.from_feed and 2 * len(draft.text) < sum(map(len, draft.entry.lines)):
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
        canonical=canonical_elsewhere(draft.page, home_key),
    )


def canonical_elsewhere(page: Page, home_key: str) -> str | None:
    canonical = page.meta.canonical
    return canonical if canonical and not within(url_key(canonical), home_key) else None
