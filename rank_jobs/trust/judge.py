"""From the evidence on all blogs to a finding on each. Nothing here touches the engine."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from blogspider.model.blog_state import State
from blogspider.model.urls import site_of, url_key
from blogspider.model.verdicts import Ruling
from blogspider.model.visibility import (
    DEMOTED_SCORE,
    HIDDEN_SCORE,
    Copying,
    Finding,
    Spam,
    Visibility,
    visibility,
)
from rank_jobs.link_farms.hostmap import Floats, host_rank, shares
from rank_jobs.mirrors.copies import Copy, find_copies
from rank_jobs.mirrors.originals import Candidate, owner_of
from rank_jobs.mirrors.overlaps import Overlap, find_overlaps
from rank_jobs.trust.anchor_text import Citation, capped
from rank_jobs.trust.collection import Collection
from rank_jobs.trust.records import Assessment, BlogRecord
from rank_jobs.trust.spam_findings import SpamFindings, find_spam


@dataclass(frozen=True)
class Outcome:
    assessments: dict[str, Assessment]  # By blog key.
    citations: list[Citation]
    rank: Floats
    spam: SpamFindings


def judge(collection: Collection, whitelist: Set[str], verdicts: Mapping[str, Ruling]) -> Outcome:
    blogs = collection.blogs
    overlaps = list(find_overlaps([content.fingerprints for content in collection.contents]))
    spam = find_spam(collection, overlaps, whitelist, verdicts)
    copies = find_copies(overlaps, _candidates(collection, overlaps, spam.by_blog, verdicts))
    standing = _copies_of_erased(blogs, verdicts)
    findings = {
        blog.key: Finding(
            spam.by_blog[n],
            standing.get(blog.key) or _copying(copies.get(n), blogs),
            collection.contents[n].injection,
        )
        for n, blog in enumerate(blogs)
    }
    visible = {blog.key: visibility(findings[blog.key], verdicts.get(blog.key), blog.crawl) for blog in blogs}

    citations = list(capped(c for c in collection.citations if may_cite(visible[c.source])))
    by_site = groupby(citations, lambda citation: citation.source_site)
    cited_by = Counter(target for _, theirs in by_site for target in {c.target for c in theirs})
    rank = _host_rank(collection, visible)
    assessments = {
        blog.key: Assessment(
            finding=findings[blog.key],
            host_rank=rounded(rank[collection.host_of(blog)]) if blog.post_count else None,
            cited_by=cited_by[blog.key],
        )
        for blog in blogs
    }
    return Outcome(assessments, citations, rank, spam)


def may_cite(blog: Visibility) -> bool:
    return not (blog.hidden or blog.mirror_of or blog.spam_signals)


def rounded(rank: float) -> float:
    """Two digits. Every new link moves every rank a little, and that should not rewrite every document."""
    return float(f"{rank:.2g}")


def _copying(copy: Copy | None, blogs: list[BlogRecord]) -> Copying:
    if copy is None:
        return Copying()
    return Copying(
        None if copy.original is None else blogs[copy.original].url, copy.grade, copy.loss, copy.grounds
    )


def _copies_of_erased(blogs: list[BlogRecord], verdicts: Mapping[str, Ruling]) -> dict[str, Copying]:
    """An erased blog leaves nothing to compare with, so its hidden copies stay so until it is read again."""
    unread = {
        blog.key
        for blog in blogs
        if blog.partly_read
        and not blog.moved_to
        and (not blog.post_count or blog.crawl.state is State.CRAWLING)
    }
    copies = ((blog.key, blog.assessment.finding.copying) for blog in blogs)
    return {
        key: copy
        for key, copy in copies
        if copy.hides
        and ((original := url_key(copy.original or "")) in unread or verdicts.get(original) == "remove")
    }


def _candidates(
    collection: Collection,
    overlaps: list[Overlap],
    spam: list[Spam],
    verdicts: Mapping[str, Ruling],
) -> dict[int, Candidate]:
    blogs = collection.blogs
    numbers = {side.blog for overlap in overlaps for side in (overlap.small, overlap.large)}
    sites = {blogs[number].key: blogs[number].site for number in numbers}
    scores = {blog.key: found.score for blog, found in zip(blogs, spam, strict=True)}
    citers: dict[str, set[str]] = defaultdict(set)
    links: dict[str, Counter[str]] = defaultdict(Counter)
    for citation in collection.citations:
        if citation.target in sites:
            verdict = verdicts.get(citation.source)
            if verdict == "allow" or (not verdict and scores[citation.source] < DEMOTED_SCORE):
                citers[citation.target].add(owner_of(citation.source_site))
            if citation.source in sites:
                links[citation.source][sites[citation.target]] += 1
    candidates = {}
    for number in numbers:
        blog, provenance = blogs[number], collection.contents[number].provenance
        canonical_site = site_of(blog.canonical) if blog.canonical else None
        candidates[number] = Candidate(
            url=blog.url,
            site=blog.site,
            spam=scores[blog.key] >= HIDDEN_SCORE,
            allowed=verdicts.get(blog.key) == "allow",
            blocked=verdicts.get(blog.key) in ("block", "spam"),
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


def _host_rank(collection: Collection, visible: Mapping[str, Visibility]) -> Floats:
    """A hidden blog passes nothing on. A mirror repeats its original's links, and they count once."""
    judged = (visible[blog.key] for blog in collection.blogs)
    counted = np.fromiter((not (one.hidden or one.mirror_of) for one in judged), bool)
    return host_rank(shares(collection.links.build(np.repeat(counted, collection.link_counts)).links))
