"""Signs of spam that one blog shows by itself.

An honest blog may do most of these things too, so one alone hides a blog only where it is extreme.
"""

from collections import Counter
from collections.abc import Sequence

from rank_jobs.trust.records import LinkFacts, PostFacts, Signal
from rank_jobs.trust.trades import AFFILIATE, PARKED, SOLICITING

FEWEST_POSTS = 5  # A share of fewer says nothing.
SHORT_BYTES = 2000  # About 400 English words, or 650 Korean syllables.
BUSY_DAY = 5


def own_signals(
    home: str, posts: Sequence[PostFacts], links: Sequence[LinkFacts], formula: Sequence[float]
) -> list[Signal]:
    """`formula` is the share of each post's text that other posts of the blog repeat."""
    titles = [post.title for post in posts]
    found = [parked(home, titles), doorway(home, titles)]
    if len(posts) >= FEWEST_POSTS:
        snippets = excerpts(posts, links)
        found += [
            stamped(posts, formula),
            snippets,
            thin(posts),
            affiliate(links, len(posts)) or single_target(links, len(posts)),
        ]
        # Honest blogs do these too often for them to count by themselves.
        found.append(flood([post.day for post in posts], suspect=any(map(_is_marked, found))))
        if _is_marked(snippets):  # A program that reposts snippets has nothing but the title to tag them by.
            found.append(machine_tags(posts))
    return [signal for signal in found if signal and signal.strength > 0]


def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end` on, and a straight line between."""
    return min(max((value - start) / (end - start), 0.0), 1.0)


def stamped(posts: Sequence[PostFacts], formula: Sequence[float]) -> Signal:
    days = Counter(p.day for p, share in zip(posts, formula, strict=True) if p.hashes and share >= 0.5)
    reason = f"{days.total():,} of its {len(posts):,} posts are mostly wording that its other posts repeat."
    # A person may fill in the same form every day for years, but does not turn out copies in bulk.
    in_bulk = sum(count for day, count in days.items() if not day or count >= BUSY_DAY)
    strength = (0.7 + 0.15 * ramp(in_bulk, 20, 100)) * ramp(days.total() / len(posts), 0.3, 0.85)
    return Signal("stamped", strength, reason)


def excerpts(posts: Sequence[PostFacts], links: Sequence[LinkFacts]) -> Signal | None:
    """Snippets from feeds or search results, each with a link to where it was taken from."""
    count = sum(post.broken_off and post.size < SHORT_BYTES for post in posts)
    if 2 * len(links) < count:  # A diary may trail off too, but it names no sources.
        return None
    reason = f"{count:,} of its {len(posts):,} posts are short excerpts that break off with an ellipsis."
    return Signal("excerpts", 0.65 * ramp(count / len(posts), 0.3, 0.6), reason)


def thin(posts: Sequence[PostFacts]) -> Signal:
    count = sum(not post.day and post.size < SHORT_BYTES / 2 for post in posts)
    reason = f"{count:,} of its {len(posts):,} posts have no date and only a few lines of text."
    return Signal("thin", 0.6 * ramp(count / len(posts), 0.6, 0.9) * ramp(count, 10, 50), reason)


def flood(days: Sequence[int], suspect: bool) -> Signal:
    busy = [count for day, count in Counter(days).items() if day and count >= BUSY_DAY]
    reason = (
        f"{sum(busy):,} of its {len(days):,} posts came out on {len(busy):,} days, {BUSY_DAY} or more a day."
    )
    share = ramp(sum(busy) / len(days), *((0.5, 0.8) if suspect else (0.8, 0.95)))
    # One or two such days are an import, or a theme that prints the date of the build.
    return Signal("flood", 0.5 * share * (len(busy) >= 3), reason)


def machine_tags(posts: Sequence[PostFacts]) -> Signal:
    count = sum(is_chopped(post.title, post.tags) for post in posts)
    reason = f"{count:,} of its {len(posts):,} posts have their titles, cut into words, for tags."
    return Signal("machine_tags", 0.55 * ramp(count / len(posts), 0.3, 0.6), reason)


def is_chopped(title: str, tags: Sequence[str]) -> bool:
    """A person tags with a word or two of the title. A program takes most of them, one by one."""
    pieces = len(tags) >= 3 and all(" " not in tag and tag.lower() in title.lower() for tag in tags)
    return pieces and sum(map(len, tags)) >= 2 / 3 * sum(map(str.isalnum, title))


def affiliate(links: Sequence[LinkFacts], posts: int) -> Signal | None:
    count = _linking_posts([link for link in links if link.sponsored or AFFILIATE.search(link.url)])
    reason = f"At least {count:,} of its {posts:,} posts carry affiliate or sponsored links."
    strength = 0.65 * ramp(count / posts, 0.5, 0.9)
    return Signal("affiliate", strength, reason) if strength else None


def single_target(links: Sequence[LinkFacts], posts: int) -> Signal | None:
    """Nearly every post pushes the same address, and the blog cites little else."""
    pushed = [link for link in links if link.post_count and link.followed]
    if not pushed:
        return None
    top = max(pushed, key=lambda link: link.post_count)
    share = top.post_count / sum(link.post_count for link in links)
    reason = f"{top.post_count:,} of its {posts:,} posts link to one address, {top.target[:200]}."
    strength = 0.5 * ramp(top.post_count / posts, 0.5, 0.9) * ramp(share, 0.3, 0.7)
    return Signal("single_target", strength, reason)


def parked(home: str, titles: Sequence[str]) -> Signal | None:
    if (notice := PARKED.search(home.lower())) and not _shows_posts(home, titles):
        return Signal("parked", 0.9, f'Its home page names none of its posts, and says "{notice[0][:200]}".')
    return None


def doorway(home: str, titles: Sequence[str]) -> Signal | None:
    phrases = set(SOLICITING.findall(home.lower()))
    if len(phrases) >= 3 and not _shows_posts(home, titles):
        return Signal("doorway", 0.9, f"Its home page names none of its posts, and touts {_quoted(phrases)}.")
    touting = [found for title in titles if (found := SOLICITING.findall(title.lower()))]
    if len(phrases := {phrase for found in touting for phrase in found}) < 3:
        return None
    # A writer on these subjects may use such a phrase in a title. A doorway piles them up.
    piled = ramp(sum(map(len, touting)) / len(touting), 1, 1.5)
    reason = f"{len(touting):,} of its {len(titles):,} post titles use words like {_quoted(phrases)}."
    return Signal("doorway", (0.6 + 0.3 * piled) * ramp(len(touting) / len(titles), 0.2, 0.7), reason)


def _is_marked(signal: Signal | None) -> bool:
    return signal is not None and signal.strength >= 0.3


def _shows_posts(home: str, titles: Sequence[str]) -> bool:
    """A home page that lists the blog's posts may be quoting one."""
    return any(len(title.encode(errors="ignore")) >= 10 and title in home for title in titles)


def _linking_posts(links: Sequence[LinkFacts]) -> int:
    """A lower bound, as a link names only its first few posts."""
    named = {post for link in links for post in link.posts}
    return max([len(named), *(link.post_count for link in links)])


def _quoted(phrases: set[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in sorted(phrases)[:4])
