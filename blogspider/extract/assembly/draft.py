"""A page that may be a post, while its blog is being assembled."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from blogspider.extract import roles
from blogspider.extract.page import FeedEntry, Page

NEAR = 8  # The most lines between a post and its date, author or tags.
FAR = 60
LONGEST_BYLINE = 60


@dataclass(eq=False, slots=True)
class Draft:
    page: Page
    key: str
    entry: FeedEntry | None = None  # What the blog's feed says of it.
    start: int = 0  # Its text lies in the lines `start` to `end`, the last excluded.
    end: int = 0
    breaks: set[int] = field(default_factory=set)  # The lines between its boxes, where it has several.
    slot: str = ""  # Of the box around those lines.
    kept: list[int] = field(default_factory=list)  # The lines of its text.
    title: str = ""
    title_line: int | None = None
    published: str | None = None
    shows_date: bool = False  # To its readers, and not only in its metadata.
    only_modified: bool = False  # Its date is that of the last edit, which a manual's pages have too.
    from_feed: bool = False  # Its lines are its entry's, and it has no page of its own.
    later_pages: list["Draft"] = field(default_factory=list)  # Where it goes on, as at /2/ and /3/.
    aliases: list[str] = field(default_factory=list)  # The keys of those, and of entries that lead to it.
    sources: dict[str, str] = field(default_factory=dict)  # The markup that each field came from.

    @property
    def text(self) -> str:
        return "\n".join(self.lines())

    def lines(self, without: int = 0) -> list[str]:
        """The lines of its text, on all of its pages, that have none of these roles."""
        outline = self.page.outline
        own = [outline.lines[number] for number in self.kept if not outline.zones[number] & without]
        return own + [line for part in self.later_pages for line in part.lines(without)]

    def distance(self, line: int) -> int:
        """Lines from the title or an edge of the text. Furniture on the way does not count."""
        top = self.start if self.title_line is None else min(self.title_line, self.start)
        if top <= line <= self.start:
            return 0
        if line < self.end or self.zone(line) & roles.ASIDE:
            return min(abs(line - edge) for edge in (self.title_line or top, self.start, self.end - 1))
        between = self.page.outline.zones[self.end : min(line, self.end + FAR)]
        return line - self.end + 1 - sum(bool(zone & roles.FURNITURE) for zone in between)

    def zone(self, line: int) -> int:
        return self.page.outline.zone(line)


def is_usual(count: int, pages: int) -> bool:
    """Whether something seen on `count` of a blog's pages comes from its theme, and not from a post."""
    return count >= 2 and count > pages / 2


def is_in_menu(key: str, pages: Collection[Page]) -> bool:
    """Whether most pages link to it. With only a few pages, a list of posts passes for a menu."""
    return len(pages) > 3 and is_usual(sum(key in page.leads.pages for page in pages), len(pages))


def distinct(drafts: Iterable[Draft]) -> list[Draft]:
    """One of each set of identical pages, so that a post at two addresses does not pass for the theme."""
    return list({tuple(draft.page.outline.lines): draft for draft in drafts}.values())
