"""Every threshold of the judgement itself. Those of the signals are in their own packages."""

from typing import NamedTuple


class SpamScores(NamedTuple):
    demoted: float = 0.3  # One mild habit in full. Less is noise, and costs nothing.
    hidden: float = 0.8  # More than any evidence gives that an honest blog could show too.


class AnchorText(NamedTuple):
    anchors_a_site: int = 3  # So that no site decides alone what a blog is about.
    longest: int = 100  # Characters. More is a paragraph of keywords.
    most_moves: int = 5  # Redirects from an old address. It also ends a loop.


class DrawnHosts(NamedTuple):
    """As much as a page can draw and a reader take in."""

    blogs: int = 1500
    farm_hosts: int = 1500
    neighbours: int = 1000
    neighbour_links: int = 2  # A host that one blog links to connects nothing.
    links_a_host: int = 12


SPAM_SCORES = SpamScores()
ANCHOR_TEXT = AnchorText()
DRAWN_HOSTS = DrawnHosts()
