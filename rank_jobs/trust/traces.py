"""Copying leaves traces: links, names and addresses that still belong to the source."""

import re
from collections import Counter
from collections.abc import Sequence

from blogspider.model.urls import site_of
from rank_jobs.trust.records import LinkFacts, PostFacts, Traces

SEVERAL = 3
MOST_PROFILES = 20
_YEAR = re.compile(r"/((?:19|20)\d\d)/\d\d?/")
_DAYS_A_YEAR = 365.25


def traces_of(posts: Sequence[PostFacts], paths: Sequence[str], links: Sequence[LinkFacts]) -> Traces:
    # A link in a comment is in no post's text, so nobody can plant one.
    unfollowed = Counter(link.target_site for link in links if link.post_count and not link.followed)
    everywhere = (link.target for link in links if 2 * link.pages >= len(posts))
    profiles = {plain_name(target.partition("/")[2]) for target in everywhere if target.count("/") == 1}
    return Traces(
        canonicals=Counter(site_of(post.canonical) for post in posts if post.canonical),
        unfollowed={site: count for site, count in unfollowed.items() if count >= SEVERAL},
        profiles=sorted(profiles - {""})[:MOST_PROFILES],
        backdated=sum(is_backdated(path, post.day) for post, path in zip(posts, paths, strict=True)),
    )


def plain_name(text: str) -> str:
    """Services differ in the marks that they allow in a name: "Ada_L", "ada-l" and "@adal" are one."""
    return "".join(filter(str.isalnum, text)).lower()


def is_backdated(path: str, day: int) -> bool:
    """A post is often dated after its address, when it is edited, but not before. Time zones get two days."""
    year = _YEAR.search(path)
    return bool(day and year and day + 2 < (int(year[1]) - 1970) * _DAYS_A_YEAR)
