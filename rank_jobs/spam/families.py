"""Sites that one operator runs, or that are made from one template.

One dump may be an honest archive. Several with the same traits are a business.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from rank_jobs.facts import LinkFacts
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal
from rank_jobs.spam.parameters import FAMILIES


class Member(NamedTuple):
    url: str
    owner: str
    traits: Sequence[int]
    score: float  # By its own signs, or by the user's verdict.
    is_kept_up: bool


def traits_of(links: Sequence[LinkFacts], posts: int, template: Sequence[int]) -> list[int]:
    """Hashes of the links on most of a blog's pages, and those of the `template` that its posts repeat."""
    everywhere = (link.target for link in links if link.pages >= max(FAMILIES.page_share * posts, 2))
    hashes = sorted(zlib.crc32(target.encode(errors="ignore")) for target in everywhere)
    return [*hashes[: FAMILIES.most_traits], *template[: FAMILIES.most_traits]]


def family_signals(blogs: Mapping[int, Member], copies: Mapping[int, Set[int]]) -> dict[int, Signal]:
    """`copies` names the blogs that share posts with each. Those take its traits along, and prove nothing."""
    holders: dict[int | str, list[int]] = defaultdict(list)
    for number, blog in blogs.items():
        holders[blog.owner].append(number)
        for mark in set(blog.traits):
            holders[mark].append(number)
    found: dict[int, Signal] = {}
    for trait, numbers in holders.items():
        for number, signal in _signals(numbers, blogs, copies, is_owner=isinstance(trait, str)):
            if number not in found or signal.strength > found[number].strength:
                found[number] = signal
    return found


def _signals(
    numbers: Sequence[int], blogs: Mapping[int, Member], copies: Mapping[int, Set[int]], *, is_owner: bool
) -> Iterable[tuple[int, Signal]]:
    """For the holders of one trait. That of a theme or a platform is mostly held by honest blogs."""
    suspects = {number for number in numbers if blogs[number].score > FAMILIES.suspect}
    if len(suspects) < max(FAMILIES.suspect_share * len(numbers), 2):
        return
    examples = sorted(suspects)
    for number in numbers:
        # Anybody can put another's links and wording on a site, but not its domain.
        if number not in suspects and (not is_owner or blogs[number].is_kept_up):
            continue
        ignored = suspects & {number, *copies.get(number, ())}
        if count := len(suspects) - len(ignored):
            example = blogs[next(other for other in examples if other not in ignored)].url
            why = ground("same_operator" if is_owner else "same_template", count=count, example=example)
            strength = FAMILIES.strength if count >= FAMILIES.fewest_siblings else FAMILIES.pair
            yield number, Signal("family", strength, [why])
