"""A page as read on its own: what the crawler follows, and what `assemble` compares across a blog."""

from typing import Literal

import msgspec

# Pages are stored, so a change to this layout needs a new version in es_mappings/pages.json.

LabelKind = Literal["tag", "category"]
# What a page says it is. "article" is weak: many generators say it of every page.
# An "item" is of a type that the site has defined for itself, such as a boat, an event or a comic.
Declared = Literal["", "post", "article", "page", "listing", "attachment", "product", "item", "error"]


class Leads(msgspec.Struct, omit_defaults=True):
    """Where to go from here."""

    home: str = ""  # The home page of the blog that this page or feed probably belongs to.
    pages: dict[str, str] = {}  # URL key to address: links within the site, or a feed's or sitemap's entries.
    stamps: dict[str, str] = {}  # URL key to a token that changes when the entry is edited.
    feeds: list[str] = []  # The main feed first.
    sitemaps: list[str] = []
    redirect: str | None = None  # May have this page's own key, as the post inside a Naver frame has.
    likely_post: bool = False
    whole: list[str] = []  # The keys of a feed's entries whose whole text is in the feed.
    older: list[str] = []  # Where to ask for a feed's next batch of older entries, the best first.
    is_archive: bool = False  # Such a later batch, which is never a blog's own feed.
    min_interval: int = 0  # The least seconds between checks that a feed asks for, however many.


class Box(msgspec.Struct, array_like=True, gc=False):
    """An element that holds the lines `start` to `end`, the last excluded."""

    slot: str  # Names the element's place in the theme, alike on all of a blog's pages.
    role: int  # Bits from `roles`.
    start: int
    end: int


class Dated(msgspec.Struct, array_like=True, gc=False):
    """A date that the page shows or declares."""

    value: str
    source: int  # From `dates.Source`.
    slot: str
    line: int = -1  # Negative if declared in the metadata.
    day_first: str | None = None  # As in `dates.ParsedDate`.
    is_relative: bool = False


class Label(msgspec.Struct, array_like=True, gc=False):
    text: str
    kind: LabelKind
    slot: str
    line: int = -1
    guessed: bool = False  # Only the name of an element around it says that it is a label.


class Anchor(msgspec.Struct, array_like=True, gc=False):
    """A link to another site."""

    url: str
    text: str
    line: int
    rel: str = ""


class Outline(msgspec.Struct, omit_defaults=True):
    """The visible page as a list of lines, with what is known of each. Markup is gone."""

    lines: list[str] = []
    linked: list[int] = []  # For each line, how many of its characters are in links.
    zones: list[int] = []  # For each line, the role bits of the elements around it.
    boxes: list[Box] = []  # Inner ones before those around them.
    teasers: dict[int, str] = {}  # Line to URL key, for headings that link to another page of the site.
    listed_dates: dict[str, str] = {}  # URL key to the date that this page, a list, gives that post.
    link_texts: list[tuple[str, str]] = []  # On the page of one tag or category: each link's key and text.
    dates: list[Dated] = []
    labels: list[Label] = []
    authors: list[tuple[int, str]] = []
    anchors: list[Anchor] = []

    def zone(self, line: int) -> int:
        """An element without text, such as a linked image, may stand after the last line."""
        return self.zones[line] if 0 <= line < len(self.zones) else 0


class Metadata(msgspec.Struct, omit_defaults=True):
    """What a page or a feed declares about itself."""

    title: str = ""
    literal_title: str = ""  # The title as browsers show it, where that has what looks like markup.
    headline: str = ""  # From JSON-LD.
    shared_title: str = ""  # From OpenGraph.
    site_name: str = ""
    description: str = ""
    author: str = ""
    language: str = ""
    generator: str = ""
    canonical: str = ""
    declares: Declared = ""
    noindex: bool = False
    nofollow: bool = False
    dates: list[Dated] = []
    labels: list[Label] = []


class FeedEntry(msgspec.Struct, omit_defaults=True):
    """One item of a feed."""

    key: str  # Its page's key, plus "#..." where it is only a part of that page.
    url: str
    guid: str = ""
    title: str = ""
    published: str | None = None
    updated: str | None = None
    author: str = ""
    labels: list[str] = []  # Feeds do not tell tags from categories.
    categories: list[str] = []  # The WordPress API does.
    lines: list[str] = []
    zones: list[int] = []  # As in `Outline`.
    anchors: list[Anchor] = []
    is_whole: bool = False  # The lines are the whole post, and no summary.

    @property
    def page_key(self) -> str:
        return self.key.partition("#")[0]


class Page(msgspec.Struct, omit_defaults=True):
    url: str
    kind: Literal["html", "feed", "sitemap", "other"]
    problem: str | None = None  # A reason from `limits`. What could be read is still here.
    leads: Leads = msgspec.field(default_factory=Leads)
    meta: Metadata = msgspec.field(default_factory=Metadata)
    outline: Outline = msgspec.field(default_factory=Outline)
    entries: list[FeedEntry] = []
