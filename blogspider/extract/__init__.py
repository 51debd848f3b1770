"""Bytes in, records out. Nothing here reads a clock, a file or the network.

`read_page` parses one answer on its own. `assemble` compares all of a blog's pages to find its posts.
"""

from blogspider.extract.assembly.blog import assemble
from blogspider.extract.homes import may_discover, usual_feeds
from blogspider.extract.page import Leads, Page
from blogspider.extract.paths import is_listing
from blogspider.extract.reading import read_page
from blogspider.extract.syndication.feeds import carry_over

__all__ = [
    "Leads",
    "Page",
    "assemble",
    "carry_over",
    "is_listing",
    "may_discover",
    "read_page",
    "usual_feeds",
]
