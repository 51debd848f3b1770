"""The evidence on all blogs, and the host graph that their links make."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rank_jobs.link_farms.hostmap import HostMap, HostMapBuilder, Mask
from rank_jobs.trust.anchor_text import BlogFinder, Citation
from rank_jobs.trust.records import BlogRecord, Content, Outlinks


@dataclass(frozen=True)
class Collection:
    blogs: list[BlogRecord]
    contents: list[Content]
    links: HostMapBuilder  # Blog by blog,
    link_counts: list[int]  # so many of each.
    hostmap: HostMap
    citations: list[Citation]

    @classmethod
    def of(cls, evidence: Iterable[tuple[BlogRecord, Content, Outlinks]], finder: BlogFinder) -> "Collection":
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

    def host_of(self, blog: BlogRecord) -> int:
        """Only a blog with posts has one."""
        return self.links.numbers[blog.site]

    def hosts_where(self, holds: Iterable[bool]) -> Mask:
        """`holds` says it of each blog."""
        hosts = np.zeros(len(self.hostmap.hosts), bool)
        hosts[[self.host_of(b) for b, it in zip(self.blogs, holds, strict=True) if it and b.post_count]] = (
            True
        )
        return hosts
