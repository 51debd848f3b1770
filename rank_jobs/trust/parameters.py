"""The trust job's own limits. The thresholds of the signals are in their packages."""

from typing import NamedTuple


class AnchorText(NamedTuple):
    anchors_a_site: int = 3  # So that no site decides alone what a blog is about.
    longest: int = 100  # Characters. More is a paragraph of keywords.
    most_moves: int = 5  # Redirects from an old address. It also ends a loop.


class DrawnHosts(NamedTuple):
    """As much as a page can draw and a reader take in."""

    blogs: int = 1500
    farm_hosts: int = 1500
    suspects: int = 500
    neighbours: int = 1000
    neighbour_links: int = 2  # A host that one blog links to connects nothing.
    links_a_host: int = 12


ANCHOR_TEXT = AnchorText()
DRAWN_HOSTS = DrawnHosts()
