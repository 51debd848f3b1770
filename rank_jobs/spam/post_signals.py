"""Signs of spam in one blog's posts.

An honest blog may have any of the habits, and often several at once: a podcast repeats its show notes, names
its sponsor and links to its feed. So only the strongest habit counts, and it takes a sign of mass production
beside it to hide a blog.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal, ramp
from rank_jobs.spam.templates import FEW_WORDS, Template

FEWEST_POSTS = 5  # A share of fewer says nothing.
SHORT_BYTES = 2000  # About 400 English words, or 650 Korean syllables.
BUSY_DAY = 5
MARKED = 0.3
FORMULAIC = 0.15  # Below this share of repeated text, too few posts can be stamped.


def post_signals(
    posts: Sequence[PostFacts],
    links: Sequence[LinkFacts],
    boilerplate: Sequence[float],
    read_template: Callable[[], Template],
) -> list[Signal]:
    """`boilerplate` is the share of each post's text that other posts of the blog repeat."""
    if len(posts) < FEWEST_POSTS:
        return []
    days = [post.day for post in posts]
    cites = 2 * _posts_with([k for k in links if 0 < k.post_count <= 2 and not k.paid]) >= len(posts)
    # Years of a habit are a writer's routine. Not so excerpts, as they come with their sources' dates.
    routine = 1 - 0.5 * ramp(quiet_months(days), 6, 24)
    paid, snippets = affiliate(links, len(posts)), excerpts(posts, links)
    habits = [snippets, thin(posts)]
    if fmean(boilerplate) >= FORMULAIC:
        template = read_template()
        shop = single_target(links, len(posts), lambda link: link.target_site).scaled(routine)
        form, selling = filled_in(template), _strongest(paid, shop)
        if min(form.strength, selling.strength) > MARKED:
            return [form, selling]
        habits.append(stamped(posts, boilerplate, cites, template.own_words).scaled(routine))
    selling = _strongest(paid, single_target(links, len(posts), lambda link: link.target)).scaled(routine)
    suspect = _strongest(selling, *habits).strength > MARKED
    bulk = flood(days, suspect)
    # Many writers have something to sell. It says little unless the posts are turned out in bulk.
    found = [_strongest(*habits, selling.at_most(MARKED + suspect * bulk.strength))]
    if suspect or not cites:  # A busy news blog names its sources.
        found.append(bulk)
    if snippets.strength >= MARKED:  # A program that reposts snippets has only the title to tag them by.
        found.append(machine_tags(posts))
    return [signal for signal in found if signal.strength > 0]


def quiet_months(days: Sequence[int]) -> int:
    """Spans of 30 days that have posts but no busy day. A person has many, even after an import."""
    busy = {day // 30 for day in _busy_days(days)}
    return len({day // 30 for day in days if day} - busy)


def stamped(
    posts: Sequence[PostFacts], boilerplate: Sequence[float], cites: bool, own_words: float
) -> Signal:
    days = Counter(p.day for p, share in zip(posts, boilerplate, strict=True) if p.hashes and share >= 0.5)
    # A person may fill in the same form every day for years, but does not turn out copies in bulk.
    in_bulk = sum(count for day, count in days.items() if not day or count >= BUSY_DAY)
    unwritten = max(ramp(in_bulk / len(posts), 0.2, 0.5), 1 - ramp(own_words, 3 * FEW_WORDS, 20))
    # A log of solutions or releases is a form too, but each entry links to what it is about.
    most = MARKED if cites else MARKED + 0.4 * unwritten + 0.15 * ramp(in_bulk, 20, 100)
    why = ground("stamped", count=days.total(), posts=len(posts))
    return Signal("stamped", most * ramp(days.total() / len(posts), 0.3, 0.85), [why])


def filled_in(template: Template) -> Signal:
    why = ground("filled_in", count=template.filled_in, posts=template.posts)
    return Signal("filled_in", 0.7 * ramp(template.filled_in / max(template.posts, 1), 0.5, 0.8), [why])


def excerpts(posts: Sequence[PostFacts], links: Sequence[LinkFacts]) -> Signal:
    """Snippets from feeds or search results, each with a link to where it was taken from."""
    count = sum(post.broken_off and post.size < SHORT_BYTES for post in posts)
    sourced = 2 * len(links) >= count  # A diary may trail off too, but it names no sources.
    why = ground("excerpts", count=count, posts=len(posts))
    return Signal("excerpts", 0.65 * ramp(count / len(posts), 0.35, 0.6) * sourced, [why])


def thin(posts: Sequence[PostFacts]) -> Signal:
    count = sum(not post.day and post.size < SHORT_BYTES / 2 for post in posts)
    why = ground("thin", count=count, posts=len(posts))
    return Signal("thin", 0.6 * ramp(count / len(posts), 0.4, 0.9) * ramp(count, 10, 50), [why])


def affiliate(links: Sequence[LinkFacts], posts: int) -> Signal:
    count = _posts_with([link for link in links if link.post_count and link.paid])
    why = ground("affiliate", count=count, posts=posts)
    return Signal("affiliate", 0.65 * ramp(count / posts, 0.5, 0.9), [why])


def single_target(links: Sequence[LinkFacts], posts: int, target_of: Callable[[LinkFacts], str]) -> Signal:
    """Nearly every post pushes the same target, and the blog cites little else."""
    uses: Counter[str] = Counter()
    for link in links:
        uses[target_of(link)] += link.post_count * link.followed
    target = max(uses, key=uses.__getitem__, default="")
    count = _posts_with([link for link in links if link.followed and target_of(link) == target])
    share = uses[target] / max(sum(link.post_count for link in links), 1)
    why = ground("single_target", count=count, posts=posts, target=target[:200])
    return Signal("single_target", 0.5 * ramp(count / posts, 0.5, 0.9) * ramp(share, 0.3, 0.7), [why])


def flood(days: Sequence[int], suspect: bool) -> Signal:
    busy = _busy_days(days)
    count = sum(busy.values())
    share = count / len(days)
    strength = 0.5 * ramp(share, 0.4, 0.7) if suspect else MARKED * ramp(share, 0.8, 0.95)
    # One or two such days are an import, or a theme that prints the date of the build. So are a few
    # more in a blog that somebody keeps up in other months.
    lifelong = (len(busy) >= 3) * (1 - ramp(quiet_months(days), 2, 6))
    why = ground("flood", count=count, posts=len(days), days=len(busy), busy=BUSY_DAY)
    return Signal("flood", strength * lifelong, [why])


def machine_tags(posts: Sequence[PostFacts]) -> Signal:
    count = sum(is_chopped(post.title, post.tags) for post in posts)
    why = ground("machine_tags", count=count, posts=len(posts))
    return Signal("machine_tags", 0.7 * ramp(count / len(posts), 0.3, 0.6), [why])


def is_chopped(title: str, tags: Sequence[str]) -> bool:
    """A person tags with a word or two of the title. A program takes most of them, one by one."""
    pieces = len(tags) >= 3 and all(" " not in tag and tag.lower() in title.lower() for tag in tags)
    return pieces and sum(map(len, tags)) >= 2 / 3 * sum(map(str.isalnum, title))


def _busy_days(days: Sequence[int]) -> dict[int, int]:
    return {day: count for day, count in Counter(days).items() if day and count >= BUSY_DAY}


def _posts_with(links: Sequence[LinkFacts]) -> int:
    """A lower bound, as a link names only its first few posts."""
    return max([len({post for link in links for post in link.posts}), *(link.post_count for link in links)])


def _strongest(*signals: Signal) -> Signal:
    return max(signals, key=lambda signal: signal.strength)
