"""How much of one page is read. Past a limit, `Page.problem` names it. docs/extraction.md has the table."""

MAX_PAGE_BYTES = 10 * 2**20  # too_large
MAX_XML_BYTES = 50 * 2**20  # too_large; the sitemap protocol's own limit, counted after decompression
MAX_HTML_TAGS = 600_000  # too_many_elements; opening and closing ones
MAX_XML_TAGS = 2_000_000  # too_many_elements
MAX_XML_REPAIRS = 2_000_000  # unreadable; entities and bare ampersands
MAX_LINKS = 10_000  # too_many_links
MAX_FEED_ENTRIES = 5_000  # too_many_entries
MAX_KEPT_ENTRIES = 50_000  # With those that have rolled off the feed
MAX_SITEMAP_ENTRIES = 50_000  # too_many_entries
MAX_URL_LENGTH = 2_000  # long_url
MAX_PATH_SEGMENTS = 16

# Longer values are cut or left out, and the page is read as usual.
MAX_TEXT_LENGTH = 500_000
MAX_TITLE_LENGTH = 300
MAX_DESCRIPTION_LENGTH = 500
MAX_NAME_LENGTH = 100  # A tag, a category, an author or an anchor text.
MAX_LABELS = 50
MAX_HEAD_ELEMENTS = 1_000  # Each of <link> and <script>.


class Refused(Exception):
    """The page is not read at all."""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.problem = problem
