"""Joins what a blog shows itself with what its links and its sibling sites say."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from blogspider.model.verdicts import Ruling
from blogspider.model.visibility import DEMOTED_SCORE, HIDDEN_SCORE, SUSPECT_SCORE, Spam
from rank_jobs.link_farms.closed_groups import rank_hosts
from rank_jobs.link_farms.detection import Farm, find_farms
from rank_jobs.link_farms.distrust import distrust
from rank_jobs.link_farms.hostmap import Floats, Mask
from rank_jobs.link_farms.parameters import FARMS, SUSPICION
from rank_jobs.link_farms.site_lists import listed_among
from rank_jobs.link_farms.suspicion import suspicion, suspicion_signal
from rank_jobs.mirrors.originals import owner_of
from rank_jobs.mirrors.overlaps import Overlap
from rank_jobs.signals import Signal, limited, spam_score
from rank_jobs.spam.families import Member, family_signals
from rank_jobs.spam.parameters import EVIDENCE, FAMILIES
from rank_jobs.trust.collection import Collection


@dataclass(frozen=True)
class SpamFindings:
    by_blog: list[Spam]
    trusted: Mask
    farms: list[Farm]
    suspicion: Floats  # By host, as a spam score.


def find_spam(
    collection: Collection, overlaps: Sequence[Overlap], whitelist: Set[str], verdicts: Mapping[str, Ruling]
) -> SpamFindings:
    blogs, hostmap = collection.blogs, collection.hostmap
    rulings = [verdicts.get(blog.key) for blog in blogs]
    accusable = [n for n, blog in enumerate(blogs) if blog.site not in whitelist]
    signals: list[list[Signal]] = [[] for _ in blogs]
    for n in accusable:
        signals[n] += collection.contents[n].signals
    accusable = [n for n in accusable if blogs[n].post_count]

    def scores() -> list[float]:
        """As they count against others. Allowing one site of a farm does not release the rest."""
        return [
            1.0 if ruling == "spam" else spam_score(s) for ruling, s in zip(rulings, signals, strict=True)
        ]

    for n, signal in _families(collection, accusable, scores(), overlaps).items():
        # A few comics or logs on one network look alike too, but somebody keeps them up.
        is_suspect = spam_score(signals[n]) > FAMILIES.suspect and not collection.contents[n].is_kept_up
        _add(signals[n], signal, may_hide=is_suspect and signal.strength == FAMILIES.strength)

    blocked = collection.hosts_where(ruling in ("block", "spam") for ruling in rulings)
    trusted = listed_among(hostmap.hosts, whitelist) & ~blocked
    ranking = rank_hosts(hostmap, trusted)
    farms = find_farms(hostmap, ranking, collection.hosts_where(score >= DEMOTED_SCORE for score in scores()))
    in_farm = {int(member): farm.signal for farm in farms for member in farm.members}
    for n in accusable:
        if farmed := in_farm.get(collection.host_of(blogs[n])):
            # Its other interests may be on the pages still to be read. Friends link to each other too.
            has_doubt = blogs[n].partly_read or collection.contents[n].is_kept_up
            signals[n].append(farmed.at_most(FARMS.unsure) if has_doubt else farmed)

    suspected = suspicion(hostmap, ranking)
    cleared = collection.hosts_where(ruling == "allow" for ruling in rulings)
    distrusted = distrust(
        hostmap,
        suspected,
        spam=collection.hosts_where(score >= HIDDEN_SCORE for score in scores()) & ~cleared,
        trusted=trusted,
        cleared=cleared,
    )
    for n in accusable:
        host = collection.host_of(blogs[n])
        for signal in filter(None, (distrusted.get(host), suspicion_signal(suspected[host]))):
            if signal.strength >= DEMOTED_SCORE:
                _add(signals[n], signal, may_hide=False)
            elif signal.strength >= max(SUSPECT_SCORE, spam_score(signals[n])):
                signals[n] = [signal]  # A hint is never added to others, so that hints demote nobody.
    return SpamFindings(list(map(_finding, signals)), trusted, farms, SUSPICION.strength * suspected)


def _families(
    collection: Collection, numbers: Sequence[int], scores: Sequence[float], overlaps: Sequence[Overlap]
) -> dict[int, Signal]:
    if sum(score > FAMILIES.suspect for score in scores) < FAMILIES.fewest_siblings:
        return {}
    members, copies = {}, defaultdict(set)
    for n in numbers:
        blog, content = collection.blogs[n], collection.contents[n]
        is_kept_up = content.is_kept_up and not blog.partly_read
        members[n] = Member(blog.url, owner_of(blog.url), content.traits, scores[n], is_kept_up)
    for overlap in overlaps:
        if overlap.small.cover >= FAMILIES.copied:
            copies[overlap.small.blog].add(overlap.large.blog)
            copies[overlap.large.blog].add(overlap.small.blog)
    return family_signals(members, copies)


def _add(signals: list[Signal], signal: Signal, *, may_hide: bool) -> None:
    room = max(EVIDENCE.unproven, spam_score(signals))
    signals.append(signal if may_hide else limited([*signals, signal], room)[-1])


def _finding(signals: list[Signal]) -> Spam:
    signals = sorted(signals, key=lambda signal: -signal.strength)
    grounds = [why for signal in signals for why in signal.grounds]
    return Spam(round(spam_score(signals), 2), [signal.name for signal in signals], grounds)
