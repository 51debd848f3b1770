"""Which signs of spam count against a blog, and whether they may hide it.

An honest blog may have any of the habits, and often several at once: a podcast repeats its show notes, names
its sponsor and links to its feed. So only the strongest habit counts. Even beside mass production it only
demotes, unless the posts are a form around their affiliate links, or no person could have made them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, median

from blogspider.model.weights import LEAST_FIT_WEIGHT
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.signals import Signal, limited, strongest
from rank_jobs.spam import habits, timing
from rank_jobs.spam.doorways import doorway_signals
from rank_jobs.spam.parameters import EVIDENCE, STAMPED
from rank_jobs.spam.templates import Template


@dataclass(frozen=True)
class Sample:
    """What has been read of a blog."""

    home: str  # Its title, description and home page text.
    posts: Sequence[PostFacts]
    links: Sequence[LinkFacts]
    boilerplate: Sequence[float]  # The share of each post's text that its other posts repeat.
    read_template: Callable[[], Template]
    partly_read: bool  # These may be only its newest posts, and their texts only summaries.
    silent: bool  # It has stopped posting.


def spam_signals(sample: Sample) -> list[Signal]:
    found = doorway_signals(sample.home, [post.title for post in sample.posts], sample.partly_read)
    posts = len(sample.posts)
    if not sample.partly_read and posts >= EVIDENCE.fewest_posts:
        found += _post_signals(sample)
    elif sample.partly_read and posts >= EVIDENCE.fewest_newest:
        found += _newest_post_signals(sample)
    return [signal for signal in found if signal.strength > 0]


def _newest_post_signals(sample: Sample) -> list[Signal]:
    """They may be one series, and their texts summaries. So it takes two marked signs, or many pages."""
    posts = sample.posts
    selling, pace = habits.affiliate(sample.links, len(posts)), timing.pace([post.day for post in posts])
    pairs = [(selling, pace)]
    if (tags := habits.machine_tags(posts)).strength > EVIDENCE.mild:
        pairs.append((tags, strongest(habits.excerpts(posts, sample.links), pace)))
    if (
        fmean(sample.boilerplate) >= STAMPED.worth_reading
        and max(selling.strength, pace.strength) > EVIDENCE.mild
    ):
        template = sample.read_template()
        pairs.append((habits.filled_in(template), strongest(selling, pace)))
        if median(post.size for post in posts) > STAMPED.caption:
            pairs.append((habits.stamped(posts, sample.boilerplate, template.own_words), pace))
    for pair in pairs:
        if min(signal.strength for signal in pair) > EVIDENCE.mild:
            return [signal.at_most(EVIDENCE.provisional) for signal in pair]
    if (thin := habits.thin([post for post in posts if not post.from_feed])).strength > 1 - LEAST_FIT_WEIGHT:
        return [thin]
    if len(posts) >= EVIDENCE.fewest_posts_of_part:  # Only links say the same whatever is still to be read.
        return [_selling(sample, "target").at_most(EVIDENCE.mild)]
    return []


def _post_signals(sample: Sample) -> list[Signal]:
    posts, days = sample.posts, [post.day for post in sample.posts]
    cites = len(habits.posts_with_sources(sample.links)) >= EVIDENCE.citing * len(posts)
    # Excerpts get no such relief, as they come with their sources' dates.
    routine = 1 - EVIDENCE.routine_relief * EVIDENCE.routine_months(timing.quiet_months(days))
    excerpts = habits.excerpts(posts, sample.links)
    writing = strongest(excerpts, habits.thin(posts))
    if fmean(sample.boilerplate) >= STAMPED.worth_reading:
        template = sample.read_template()
        form, pitch = habits.filled_in(template), _selling(sample, "target_site")
        if min(form.strength, pitch.strength) > EVIDENCE.mild:
            # Without the affiliate links, they may be a company's announcements.
            proven = pitch.name == "affiliate" or timing.is_generated(days)
            return [form, pitch] if proven else limited([form, pitch], EVIDENCE.unproven)
        stamped = habits.stamped(posts, sample.boilerplate, template.own_words)
        # A log of solutions or releases is a form too, but each entry links to what it is about.
        writing = strongest(writing, stamped.at_most(EVIDENCE.mild if cites else 1).scaled(routine))

    selling = _selling(sample, "target").scaled(routine)
    suspect = max(writing.strength, selling.strength) > EVIDENCE.mild
    bulk = timing.flood(days, suspect).scaled(suspect or not cites)  # A busy news blog names its sources.
    if sample.silent:
        bulk = strongest(bulk, timing.dump(days))
    habit = strongest(writing, selling.at_most(EVIDENCE.mild + suspect * bulk.strength))
    # A program that reposts snippets has only the title to tag them by.
    tags = habits.machine_tags(posts).scaled(excerpts.strength >= EVIDENCE.mild)
    proven = (
        tags.strength > EVIDENCE.mild
        or (
            selling.name == "affiliate"
            and min(selling.strength, writing.strength) > EVIDENCE.mild
            and not timing.is_import(days)
        )
        or (habit.name != "excerpts" and timing.is_generated(days))  # A large planet is as fast.
    )
    found = [habit, bulk, tags]
    return found if proven else limited(found, EVIDENCE.unproven)


def _selling(sample: Sample, target: str) -> Signal:
    """`target` is the field of a link that says what it pushes: an address, or a whole site."""
    links, posts = sample.links, len(sample.posts)
    return strongest(habits.affiliate(links, posts), habits.single_target(links, posts, attrgetter(target)))
