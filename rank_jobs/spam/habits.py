"""What a blog does in post after post. Each of these is seen in honest blogs too."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from blogspider.model.urls import url_key
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal
from rank_jobs.spam.parameters import (
    EVIDENCE,
    EXCERPTS,
    FILLED_IN,
    FLOOD,
    MACHINE_TAGS,
    SELLING,
    STAMPED,
    THIN,
)
from rank_jobs.spam.templates import Template


def posts_with_sources(links: Sequence[LinkFacts]) -> set[str]:
    """The keys of the posts whose own text has an unpaid link of its own. A blogroll is no source."""
    sources = (link for link in links if link.post_count <= EVIDENCE.source_posts and not link.paid)
    return {url_key(post) for link in sources for post in link.posts}


def credit_lines(links: Sequence[LinkFacts]) -> int:
    """A theme may put the source beside the text: one label, such as "Original", that leads to many sites."""
    sites = defaultdict(set)
    for link in links:
        if link.anchors and link.pages <= EVIDENCE.source_posts and not (link.post_count or link.blogroll):
            sites[link.anchors[0]].add(link.target_site)
    return max(map(len, sites.values()), default=0)


def stamped(posts: Sequence[PostFacts], boilerplate: Sequence[float], own_words: float) -> Signal:
    shares = zip(posts, boilerplate, strict=True)
    days = Counter(post.day for post, share in shares if post.hashes and share >= STAMPED.boilerplate)
    in_bulk = sum(count for day, count in days.items() if not day or count >= FLOOD.busy_day)
    unwritten = max(STAMPED.bulk_share(in_bulk / len(posts)), 1 - STAMPED.own_words(own_words))
    most = EVIDENCE.mild + STAMPED.unwritten * unwritten + STAMPED.at_scale * STAMPED.bulk_posts(in_bulk)
    why = ground("stamped", count=days.total(), posts=len(posts))
    return Signal("stamped", most * STAMPED.share(days.total() / len(posts)), [why])


def filled_in(template: Template) -> Signal:
    share = FILLED_IN.share(template.filled_in / max(template.posts, 1))
    why = ground("filled_in", count=template.filled_in, posts=template.posts)
    return Signal("filled_in", FILLED_IN.strength * share, [why])


def excerpts(posts: Sequence[PostFacts], links: Sequence[LinkFacts]) -> Signal:
    """A diary may trail off too, but its entries name no sources."""
    cut_off = {post.key for post in posts if post.broken_off and post.size < EXCERPTS.longest}
    count = min(len(cut_off & posts_with_sources(links)) + credit_lines(links), len(cut_off))
    why = ground("excerpts", count=count, posts=len(posts))
    return Signal("excerpts", EXCERPTS.strength * EXCERPTS.share(count / len(posts)), [why])


def thin(posts: Sequence[PostFacts]) -> Signal:
    count = sum(not post.day and post.size < THIN.longest for post in posts)
    why = ground("thin", count=count, posts=len(posts))
    return Signal("thin", THIN.strength * THIN.share(count / max(len(posts), 1)) * THIN.posts(count), [why])


def affiliate(links: Sequence[LinkFacts], posts: int) -> Signal:
    count = _posts_with([link for link in links if link.post_count and link.paid])
    why = ground("affiliate", count=count, posts=posts)
    return Signal("affiliate", SELLING.affiliate * SELLING.share(count / posts), [why])


def single_target(links: Sequence[LinkFacts], posts: int, target_of: Callable[[LinkFacts], str]) -> Signal:
    """Nearly every post pushes the same target, and the blog cites little else."""
    uses: Counter[str] = Counter()
    for link in links:
        uses[target_of(link)] += link.post_count * link.followed
    target = max(uses, key=uses.__getitem__, default="")
    count = _posts_with([link for link in links if link.followed and target_of(link) == target])
    dominance = SELLING.link_share(uses[target] / max(sum(link.post_count for link in links), 1))
    why = ground("single_target", count=count, posts=posts, target=target[:200])
    return Signal("single_target", SELLING.single_target * SELLING.share(count / posts) * dominance, [why])


def machine_tags(posts: Sequence[PostFacts]) -> Signal:
    count = sum(is_chopped(post.title, post.tags) for post in posts)
    why = ground("machine_tags", count=count, posts=len(posts))
    return Signal("machine_tags", MACHINE_TAGS.strength * MACHINE_TAGS.share(count / len(posts)), [why])


def is_chopped(title: str, tags: Sequence[str]) -> bool:
    """Whether the tags are the title, cut into words."""
    pieces = all(" " not in tag and tag.lower() in title.lower() for tag in tags)
    most = sum(map(len, tags)) >= MACHINE_TAGS.title_share * sum(map(str.isalnum, title))
    return len(tags) >= MACHINE_TAGS.fewest_tags and pieces and most


def _posts_with(links: Sequence[LinkFacts]) -> int:
    """A lower bound, as a link names only its first few posts."""
    return max([len({post for link in links for post in link.posts}), *(link.post_count for link in links)])
