"""Every weight and threshold of the search for mirrors. A share is of a blog's posts, unless it says so."""

from typing import NamedTuple

from rank_jobs.signals import Ramp


class Pairing(NamedTuple):
    """Which blogs are compared at all."""

    common_path: int = (
        8  # A path that more blogs have, such as /1 or /hello-world, comes from their software.
    )
    partners: int = 3  # The largest blogs that share a feature with one, so pairs grow only as posts do.
    most_pairs: int = 20  # For each blog, with larger ones.
    fewest_features: int = 2  # One may be chance.
    enough_hashes: int = 16  # As many as one whole post has.


class Matching(NamedTuple):
    """Which of their posts are the same."""

    boilerplate_posts: int = 3  # Words in this many of a blog's posts tell no post from another.
    shared_hashes: float = 0.5  # Of the shorter post's. Themes add and drop lines.
    fewest_hashes: int = 3  # Fewer may be one quoted sentence.
    same_day: int = 1  # Time zones account for one day.
    set_back_days: int = 31  # A scraper posts sooner after its source than this.


class Copies(NamedTuple):
    """What the shared posts make of the two blogs."""

    fewest_posts: int = 3  # New blogs share the one or two sample posts of their software.
    identical: float = 0.95
    nearly_all: float = 0.8  # Two crawls of one site differ by this much.
    partial: float = 0.5  # Below this, a blog is mostly something else, and no mirror.
    own_words: float = 0.15  # Of the text of matching posts. Themes alone make them differ by less.
    own_work: float = 0.3  # Two people who work through one course add more than this to its exercises.
    disputed: float = 0.6  # The most that a blog loses while it is unsure who took from whom.


class Aggregators(NamedTuple):
    """Blogs that are put together from others, such as planets."""

    fewest_posts: int = 5
    share: Ramp = Ramp(0.3, 0.8)  # Any blog may carry some guest posts.
    loss: float = 0.6  # Its members come first, and it is no fit for their topics.
    # What it shares with all others, over what it shares with any one of them:
    spread_of_suspect: float = 1.5  # to lose the benefit of its size,
    spread_of_copy: float = 1.25  # and to be no mirror of that one.


class Clues(NamedTuple):
    """What points to the original."""

    lead: int = 3  # Links, misdated posts or newer posts. One or two happen by accident.
    profile_pages: float = 0.5  # A link on this share of the pages is part of the theme.
    most_profiles: int = 20  # To keep the stored evidence small.
    backdated_days: int = 2  # Time zones, and leap years.


PAIRING = Pairing()
MATCHING = Matching()
COPIES = Copies()
AGGREGATORS = Aggregators()
CLUES = Clues()
