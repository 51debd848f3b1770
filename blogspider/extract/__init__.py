"""Bytes in, records out. Nothing here reads a clock, a file or the network.

`read_page` parses one answer on its own. `assemble` compares all of a blog's pages to find its posts.
"""

from blogspider.extract.assembly.blog import Explanation, assemble, explain
from blogspider.extract.digest import reading_digest
from blogspider.extract.formats import read_page
from blogspider.extract.homes import is_feed_of, may_discover, may_hold, sure_feeds, usual_feeds
from blogspider.extract.page import Leads, Page
from blogspider.extract.paths import is_listing
from blogspider.extract.syndication.feeds import carry_over

__all__ = [
    "Explanation",
    "Leads",
    "Page",
    "assemble",
    "carry_over",
    "explain",
    "is_feed_of",
    "is_listing",
    "may_discover",
    "may_hold",
    "read_page",
    "reading_digest",
    "sure_feeds",
    "usual_feeds",
]
