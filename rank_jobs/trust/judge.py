"""From the evidence on all blogs to a judgement on each. Nothing here touches the engine."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from scipy.sparse import diags_array

from blogspider.model.urls import site_of
from rank_jobs.link_farms.detection import SMALLEST, UNVOUCHED, Group, rank_hosts
from rank_jobs.link_farms.hostmap import Floats, HostMap, HostMapBuilder, Mask, host_rank, shares
from rank_jobs.link_farms.whitelist import trusted_among
from rank_jobs.mirrors.copies import Mirror, find_copies
from rank_jobs.mirrors.originals import MOST, Candidate, owner_of
from rank_jobs.mirrors.overlaps import Overlap, find_overlaps
from rank_jobs.signals import Signal, spam_score
from rank_jobs.trust.anchor_text import Citation, Directory, capped
from rank_jobs.trust.records import Blog, Content, Judgement, Outlinks
from rank_jobs.trust.verdicts import overruled

DEMOTED = 0.3  # Spam scores from here on cost a blog weight,
SPAM = 0.8  # and from here on hide it.
UNSURE = 0.7  # The most that links give when nobody chose the trusted hosts, or a group may be friends.


@dataclass(frozen=True)
class Collection:
    blogs: list[Blog]
    contents: list[Content]
    hostmap: HostMap
    host_numbers: Mapping[str, int]
    citations: list[Citation]

    @classmethod
    def of(cls, evidence: Iterable[tuple[Blog, Content, Outlinks]], directory: Directory) -> "Collection":
        blogs, contents, citations = [], [], list[Citation]()
        builder = HostMapBuilder()
        for blog, content, outlinks in evidence:
            blogs.append(blog)
            contents.append(content)
            if blog.post_count:
                sites = [directory.moved_sites.get(site, site) for site in outlinks.sites]
                builder.add_all(blog.site, sites, outlinks.counts)
                citations += directory.citations(blog, outlinks)
        return cls(blogs, contents, builder.build(), dict(builder.numbers), citations)


@dataclass(frozen=True)
class Findings:
    judgements: dict[str, Judgement]  # By blog key.
    citations: list[Citation]
    rank: Floats
    trusted: Mask
    farms: list[Group]


def judge(collection: Collection, whitelist: Set[str], verdicts: Mapping[str, str]) -> Findings:
    blogs, hostmap = collection.blogs, collection.hostmap
    trusted = trusted_among(hostmap.hosts, whitelist)
    signals = [
        [] if blog.site in whitelist else list(content.signals)
        for blog, content in zip(blogs, collection.contents, strict=True)
    ]
    overlaps = list(find_overlaps([content.fingerprints for content in collection.contents]))
    ranking = rank_hosts(hostmap, trusted)
    farms = _farms(collection, ranking.groups, signals, verdicts)
    farm_signals: dict[str, Signal] = {}
    for farm in farms:
        unsure = ranking.stand_ins or _has_own_interests(farm, hostmap, ranking.spam_mass)
        signal = Signal("link_farm", min(farm.score, UNSURE if unsure else 1), farm.grounds)
        farm_signals |= {hostmap.hosts[member]: signal for member in farm.members}
    for blog, found in zip(blogs, signals, strict=True):
        if blog.site in farm_signals:
            found.append(farm_signals[blog.site])

    mirrors, copied = find_copies(overlaps, _candidates(collection, overlaps, signals, verdicts))
    for number, signal in copied.items():
        if blogs[number].site not in whitelist:
            signals[number].append(signal)
    judgements = {
        blog.key: overruled(_judgement(signals[n], mirrors.get(n), blogs), verdicts.get(blog.key))
        for n, blog in enumerate(blogs)
    }

    citations = list(capped(c for c in collection.citations if may_cite(judgements[c.source])))
    by_site = groupby(citations, lambda citation: citation.source_site)
    cited_by = Counter(target for _, theirs in by_site for target in {c.target for c in theirs})
    rank = _rank_without_mirrors(collection, judgements)
    for blog in blogs:
        if blog.post_count:
            judgements[blog.key].cited_by = cited_by[blog.key]
            judgements[blog.key].host_rank = rounded(rank[collection.host_numbers[blog.site]])
    return Findings(judgements, citations, rank, trusted, farms)


def may_cite(judgement: Judgement) -> bool:
    return not (judgement.hidden or judgement.mirror_of or judgement.spam_signals)


def rounded(rank: float) -> float:
    """Two digits. Every new link moves every rank a little, and that should not rewrite every document."""
    return float(f"{rank:.2g}")


def _judgement(signals: list[Signal], mirror: Mirror | None, blogs: list[Blog]) -> Judgement:
    score = round(spam_score(signals), 2)
    strongest = sorted(signals, key=lambda signal: -signal.strength) if score >= DEMOTED else []
    spam_grounds = [ground for signal in strongest for ground in signal.grounds]
    copied, mirror_grounds = (mirror.copied, mirror.grounds) if mirror else (0, [])
    hidden = score >= SPAM or copied >= MOST
    return Judgement(
        spam_score=score,
        is_spam=score >= SPAM,
        spam_signals=[signal.name for signal in strongest],
        spam_reasons=[ground.text for ground in spam_grounds],
        mirror_of=blogs[mirror.original].url if mirror else None,
        mirror_grade=mirror.grade if mirror else None,
        mirror_reasons=[ground.text for ground in mirror_grounds],
        grounds=spam_grounds + mirror_grounds,
        weight=0.0 if hidden else round((1 - score if strongest else 1.0) * (1 - copied), 2),
        hidden=hidden,
    )


def _farms(
    collection: Collection, groups: list[Group], signals: list[list[Signal]], verdicts: Mapping[str, str]
) -> list[Group]:
    """Where links cannot tell a farm from friends, a farm is spam blogs that trade links."""
    suspect, allowed = np.zeros((2, len(collection.hostmap.hosts)), bool)
    for blog, found in zip(collection.blogs, signals, strict=True):
        if blog.post_count:
            host, verdict = collection.host_numbers[blog.site], verdicts.get(blog.key)
            allowed[host] |= verdict == "allow"
            suspect[host] |= verdict == "block" or spam_score(found) >= DEMOTED
    farms = []
    for group in groups:
        inner = collection.hostmap.links[group.members][:, group.members]
        gives, gets = inner.sum(axis=1) > 0, inner.sum(axis=0) > 0
        trading = gives & gets
        suspects = group.members[trading & suspect[group.members]]
        # Nobody can help being linked to, and strangers link to the same shop or maker of themes.
        if group.is_farm and trading.any():
            members = group.members[gives]
        elif len(suspects) >= SMALLEST and 2 * len(suspects) > trading.sum():
            members = suspects
        else:
            continue
        if len(members := members[~allowed[members]]):
            farms.append(replace(group, members=members))
    return farms


def _has_own_interests(group: Group, hostmap: HostMap, spam_mass: Floats) -> bool:
    """Most members link to some obscure site that no other member does. A farm gains nothing by that."""
    members, targets = hostmap.links[group.members].nonzero()
    _, which, linkers = np.unique(targets, return_inverse=True, return_counts=True)
    own = (linkers[which] == 1) & (spam_mass[targets] > 1 - UNVOUCHED) & ~np.isin(targets, group.members)
    return 2 * len(np.unique(members[own])) > len(group.members)


def _candidates(
    collection: Collection, overlaps: list[Overlap], signals: list[list[Signal]], verdicts: Mapping[str, str]
) -> dict[int, Candidate]:
    blogs = collection.blogs
    numbers = {side.blog for overlap in overlaps for side in (overlap.small, overlap.large)}
    sites = {blogs[number].key: blogs[number].site for number in numbers}
    scores = {
        blog.key: {"allow": 0.0, "block": 1.0}.get(verdicts.get(blog.key, ""), spam_score(found))
        for blog, found in zip(blogs, signals, strict=True)
    }
    citers: dict[str, set[str]] = defaultdict(set)
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for citation in collection.citations:
        if citation.target in sites:
            if scores[citation.source] < DEMOTED:
                citers[citation.target].add(owner_of(citation.source_site))
            if citation.source in sites:
                links[citation.source][sites[citation.target]] += 1
    candidates = {}
    for number in numbers:
        blog, provenance = blogs[number], collection.contents[number].provenance
        canonicals = Counter(provenance.canonicals)
        canonicals.update([site_of(blog.canonical)] if blog.canonical else [])
        candidates[number] = Candidate(
            url=blog.url,
            site=blog.site,
            discredited=scores[blog.key] >= SPAM,
            canonicals=canonicals,
            citers=frozenset(citers[blog.key] - {owner_of(blog.url)}),
            links=links[blog.key] + Counter(provenance.unfollowed),
            feed_site=site_of(blog.feed_url) if blog.feed_url else None,
            profiles=provenance.profiles,
            backdated=provenance.backdated,
        )
    return candidates


def _rank_without_mirrors(collection: Collection, judgements: Mapping[str, Judgement]) -> Floats:
    """A mirror repeats its original's links, and they count once."""
    counted = np.zeros(len(collection.hostmap.hosts), np.float32)
    for blog in collection.blogs:
        if blog.post_count and not judgements[blog.key].mirror_of:
            counted[collection.host_numbers[blog.site]] = 1
    links = (diags_array(counted) @ collection.hostmap.links).tocsr()
    links.eliminate_zeros()
    return host_rank(shares(links))
