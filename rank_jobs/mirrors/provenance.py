"""Copying leaves traces: links, names and addresses that still belong to the source."""

import re
from collections import Counter
from collections.abc import Sequence

import msgspec

from blogspider.model.urls import site_of
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.mirrors.parameters import CLUES

_YEAR = re.compile(r"/((?:19|20)\d\d)/\d\d?/")
_DAYS_A_YEAR = 365.25


class Provenance(msgspec.Struct, array_like=True, gc=False):
    """What a copy tends to keep of the place that it came from."""

    canonicals: dict[str, int]  # How many posts name an address on each other site as canonical.
    unfollowed: dict[str, int]  # How many addresses on a site its posts link to with nofollow, if several.
    profiles: list[str]  # The names in links on most of its pages, such as "ada" in github.com/ada.
    backdated: int  # Posts dated before the year in their address.


def provenance_of(posts: Sequence[PostFacts], links: Sequence[LinkFacts]) -> Provenance:
    # A link in a comment is in no post's text, so nobody can plant one.
    unfollowed = Counter(link.target_site for link in links if link.post_count and not link.followed)
    everywhere = (link.target for link in links if link.pages >= CLUES.profile_pages * len(posts))
    profiles = {plain_name(target.partition("/")[2]) for target in everywhere if target.count("/") == 1}
    return Provenance(
        canonicals=Counter(site_of(post.canonical) for post in posts if post.canonical),
        unfollowed={site: count for site, count in unfollowed.items() if count >= CLUES.lead},
        profiles=sorted(profiles - {""})[: CLUES.most_profiles],
        backdated=sum(is_backdated(post.path, post.day) for post in posts),
    )


def plain_name(text: str) -> str:
    """Services differ in the marks that they allow in a name: "Ada_L", "ada-l" and "@adal" are one."""
    return "".join(filter(str.isalnum, text)).lower()


def is_backdated(path: str, day: int) -> bool:
    """A post is often dated after its address, when it is edited, but not before."""
    year = _YEAR.search(path)
    return bool(day and year and day + CLUES.backdated_days < (int(year[1]) - 1970) * _DAYS_A_YEAR)
