"""From the evidence on all blogs to a judgement on each. Nothing here touches the engine."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from blogspider.model.urls import site_of
from rank_jobs.link_farms.closed_groups import rank_hosts
from rank_jobs.link_farms.detection import Farm, find_farms
from rank_jobs.link_farms.hostmap import Floats, HostMap, HostMapBuilder, Mask, host_rank, shares
from rank_jobs.link_farms.parameters import FARMS
from rank_jobs.link_farms.whitelist import trusted_among
from rank_jobs.mirrors.copies import Copy, find_copies
from rank_jobs.mirrors.originals import Candidate, owner_of
from rank_jobs.mirrors.overlaps import Overlap, find_overlaps
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal, spam_score
from rank_jobs.trust.anchor_text import BlogFinder, Citation, capped
from rank_jobs.trust.parameters import SPAM_SCORES
from rank_jobs.trust.records import Blog, Content, Judgement, Outlinks
from rank_jobs.trust.verdicts import copies_of_removed, overruled


@dataclass(frozen=True)
class Collection:
    blogs: list[Blog]
    contents: list[Content]
    links: HostMapBuilder  # Blog by blog,
    link_counts: list[int]  # so many of each.
    hostmap: HostMap
    citations: list[Citation]

    @classmethod
    def of(cls, evidence: Iterable[tuple[Blog, Content, Outlinks]], finder: BlogFinder) -> "Collection":
        blogs, contents, link_counts, citations = [], [], [], list[Citation]()
        links = HostMapBuilder()
        for blog, content, outlinks in evidence:
            blogs.append(blog)
            contents.append(content)
            link_counts.append(len(outlinks.sites) if blog.post_count else 0)
            if blog.post_count:
                sites = [finder.moved_sites.get(site, site) for site in outlinks.sites]
                links.add_all(blog.site, sites, outlinks.counts)
                citations += finder.citations(blog, outlinks)
        return cls(blogs, contents, links, link_counts, links.build(), citations)

    def host_of(self, blog: Blog) -> int:
        """Only a blog with posts has one."""
        return self.links.numbers[blog.site]

    def hosts_where(self, holds: Iterable[bool]) -> Mask:
        """`holds` says it of each blog."""
        hosts = np.zeros(len(self.hostmap.hosts), bool)
        hosts[[self.host_of(b) for b, it in zip(self.blogs, holds, strict=True) if it and b.post_count]] = (
            True
        )
        return hosts


@dataclass(frozen=True)
class Findings:
    judgements: dict[str, Judgement]  # By blog key.
    citations: list[Citation]
    rank: Floats
    trusted: Mask
    farms: list[Farm]


def judge(collection: Collection, whitelist: Set[str], verdicts: Mapping[str, str]) -> Findings:
    blogs = collection.blogs
    blocked = collection.hosts_where(verdicts.get(blog.key) == "block" for blog in blogs)
    trusted = trusted_among(collection.hostmap.hosts, whitelist) & ~blocked
    signals = [
        [] if blog.site in whitelist else list(content.signals)
        for blog, content in zip(blogs, collection.contents, strict=True)
    ]
    farms = find_farms(
        collection.hostmap,
        rank_hosts(collection.hostmap, trusted),
        suspect=blocked | collection.hosts_where(spam_score(s) >= SPAM_SCORES.demoted for s in signals),
        allowed=collection.hosts_where(verdicts.get(blog.key) == "allow" for blog in blogs),
    )
    in_farm = {collection.hostmap.hosts[member]: farm.signal for farm in farms for member in farm.members}
    for blog, found in zip(blogs, signals, strict=True):
        if signal := in_farm.get(blog.site):
            # The links that would show its other interests may be on the pages still to be read.
            found.append(signal.at_most(FARMS.unsure) if blog.partly_read else signal)

    overlaps = list(find_overlaps([content.fingerprints for content in collection.contents]))
    copies = find_copies(overlaps, _candidates(collection, overlaps, signals, verdicts))
    standing = copies_of_removed(blogs, verdicts)
    judgements = {
        blog.key: overruled(
            standing.get(blog.key) or _judgement(signals[n], copies.get(n), blogs), verdicts.get(blog.key)
        )
        for n, blog in enumerate(blogs)
    }

    citations = list(capped(c for c in collection.citations if may_cite(judgements[c.source])))
    by_site = groupby(citations, lambda citation: citation.source_site)
    cited_by = Counter(target for _, theirs in by_site for target in {c.target for c in theirs})
    rank = _host_rank(collection, judgements)
    for blog in blogs:
        if blog.post_count:
            judgements[blog.key].cited_by = cited_by[blog.key]
            judgements[blog.key].host_rank = rounded(rank[collection.host_of(blog)])
    return Findings(judgements, citations, rank, trusted, farms)


def may_cite(judgement: Judgement) -> bool:
    return not (judgement.hidden or judgement.mirror_of or judgement.spam_signals)


def rounded(rank: float) -> float:
    """Two digits. Every new link moves every rank a little, and that should not rewrite every document."""
    return float(f"{rank:.2g}")


def _judgement(signals: list[Signal], copy: Copy | None, blogs: list[Blog]) -> Judgement:
    score = round(spam_score(signals), 2)
    is_spam = score >= SPAM_SCORES.hidden
    hidden = is_spam or bool(copy and copy.hidden)
    counted = sorted(signals, key=lambda signal: -signal.strength) if score >= SPAM_SCORES.demoted else []
    spam_grounds = [why for signal in counted for why in signal.grounds]
    if counted and not hidden:
        spam_grounds.append(ground("unproven"))
    copy = copy or Copy(None, None, 0, [])
    return Judgement(
        spam_score=score,
        is_spam=is_spam,
        spam_signals=[signal.name for signal in counted],
        spam_reasons=[why.text for why in spam_grounds],
        mirror_of=None if copy.original is None else blogs[copy.original].url,
        mirror_grade=copy.grade,
        mirror_reasons=[why.text for why in copy.grounds],
        grounds=spam_grounds + copy.grounds,
        weight=0.0 if hidden else round((1 - score if counted else 1.0) * (1 - copy.loss), 2),
        hidden=hidden,
    )


def _candidates(
    collection: Collection, overlaps: list[Overlap], signals: list[list[Signal]], verdicts: Mapping[str, str]
) -> dict[int, Candidate]:
    blogs = collection.blogs
    numbers = {side.blog for overlap in overlaps for side in (overlap.small, overlap.large)}
    sites = {blogs[number].key: blogs[number].site for number in numbers}
    scores = {
        blog.key: 0.0 if verdicts.get(blog.key) == "allow" else spam_score(found)
        for blog, found in zip(blogs, signals, strict=True)
    }
    citers: dict[str, set[str]] = defaultdict(set)
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for citation in collection.citations:
        if citation.target in sites:
            if scores[citation.source] < SPAM_SCORES.demoted and verdicts.get(citation.source) != "block":
                citers[citation.target].add(owner_of(citation.source_site))
            if citation.source in sites:
                links[citation.source][sites[citation.target]] += 1
    candidates = {}
    for number in numbers:
        blog, provenance = blogs[number], collection.contents[number].provenance
        blocked = verdicts.get(blog.key) == "block"
        canonical_site = site_of(blog.canonical) if blog.canonical else None
        candidates[number] = Candidate(
            url=blog.url,
            site=blog.site,
            spam=scores[blog.key] >= SPAM_SCORES.hidden and not blocked,
            blocked=blocked,
            partly_read=blog.partly_read,
            canonical_site=canonical_site,
            canonicals=Counter(provenance.canonicals) + Counter(filter(None, [canonical_site])),
            citers=frozenset(citers[blog.key] - {owner_of(blog.url)}),
            links=links[blog.key] + Counter(provenance.unfollowed),
            feed_site=site_of(blog.feed_url) if blog.feed_url else None,
            profiles=provenance.profiles,
            backdated=provenance.backdated,
        )
    return candidates


def _host_rank(collection: Collection, judgements: Mapping[str, Judgement]) -> Floats:
    """A hidden blog passes nothing on. A mirror repeats its original's links, and they count once."""
    judged = (judgements[blog.key] for blog in collection.blogs)
    counted = np.fromiter((not (one.hidden or one.mirror_of) for one in judged), bool)
    return host_rank(shares(collection.links.build(np.repeat(counted, collection.link_counts)).links))
