"""Signs of spam that one blog shows by itself.

Each is something that an honest blog may do too, so none is enough to hide a blog unless it is extreme.
"""

from collections import Counter
from collections.abc import Sequence

from rank_jobs.trust.records import LinkFacts, PostFacts, Signal
from rank_jobs.trust.trades import AFFILIATE, PARKED, SOLICITING

FEWEST_POSTS = 5  # A share of fewer says nothing.


def own_signals(
    home: str, posts: Sequence[PostFacts], links: Sequence[LinkFacts], formula: Sequence[float]
) -> list[Signal]:
    """`formula` is the share of each post's text that other posts of the blog repeat."""
    titles = [post.title for post in posts]
    found = [parked(home, titles), doorway(home, titles)]
    if len(posts) >= FEWEST_POSTS:
        found += [
            stamped([share for post, share in zip(posts, formula, strict=True) if post.hashes], len(posts)),
            flood([post.day for post in posts]),
            affiliate(links, len(posts)) or single_target(links, len(posts)),
        ]
    return [signal for signal in found if signal and signal.strength > 0]


def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end` on, and a straight line between."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def stamped(formula: Sequence[float], posts: int) -> Signal:
    count = sum(share >= 0.5 for share in formula)
    reason = f"{count:,} of its {posts:,} posts are mostly wording that its other posts repeat."
    return Signal("stamped", 0.85 * ramp(count / posts, 0.4, 0.9), reason)


def flood(days: Sequence[int]) -> Signal:
    per_day = Counter(day for day in days if day)
    busy = [count for count in per_day.values() if count >= 10]
    reason = f"{sum(busy):,} of its {len(days):,} posts came out on {len(busy):,} days, ten or more a day."
    # One such day is an import, or a theme that prints the date of the build.
    return Signal("flood", 0.5 * ramp(sum(busy) / len(days), 0.4, 0.8) * (len(busy) >= 3), reason)


def affiliate(links: Sequence[LinkFacts], posts: int) -> Signal | None:
    count = _linking_posts([link for link in links if link.sponsored or AFFILIATE.search(link.url)])
    reason = f"At least {count:,} of its {posts:,} posts carry affiliate or sponsored links."
    strength = 0.65 * ramp(count / posts, 0.4, 0.9)
    return Signal("affiliate", strength, reason) if strength else None


def single_target(links: Sequence[LinkFacts], posts: int) -> Signal | None:
    """Nearly every post pushes the same address, and the blog cites little else."""
    in_posts = [link for link in links if link.post_count]
    if not (
        top := max((link for link in in_posts if link.followed), key=lambda k: k.post_count, default=None)
    ):
        return None
    share = top.post_count / sum(link.post_count for link in in_posts)
    reason = f"{top.post_count:,} of its {posts:,} posts link to one address, {top.target[:200]}."
    return Signal(
        "single_target", 0.5 * ramp(top.post_count / posts, 0.5, 0.9) * ramp(share, 0.3, 0.7), reason
    )


def parked(home: str, titles: Sequence[str]) -> Signal | None:
    if (notice := PARKED.search(home.lower())) and not _shows_posts(home, titles):
        return Signal("parked", 0.9, f'Its home page shows none of its posts, and says "{notice[0]}".')
    return None


def doorway(home: str, titles: Sequence[str]) -> Signal | None:
    phrases = sorted(set(SOLICITING.findall(home.lower())))
    if len(phrases) >= 3 and not _shows_posts(home, titles):
        return Signal("doorway", 0.9, f"Its home page shows none of its posts, and touts {_quoted(phrases)}.")
    touting = [found for title in titles if (found := SOLICITING.findall(title.lower()))]
    phrases = sorted({phrase for found in touting for phrase in found})
    if len(phrases) >= 3:
        reason = f"{len(touting):,} of its {len(titles):,} post titles tout {_quoted(phrases)}."
        return Signal("doorway", 0.85 * ramp(len(touting) / len(titles), 0.2, 0.7), reason)
    return None


def _shows_posts(home: str, titles: Sequence[str]) -> bool:
    """A home page that lists the blog's posts may be quoting one."""
    return any(len(title) >= 8 and title in home for title in titles)


def _linking_posts(links: Sequence[LinkFacts]) -> int:
    """A lower bound, as a link names only its first few posts."""
    named = {post for link in links for post in link.posts}
    return max([len(named), *(link.post_count for link in links)])


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in phrases[:4])
