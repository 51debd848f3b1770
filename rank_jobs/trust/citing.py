"""Links between the blogs of the collection, and the anchor text that they may pass."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from blogspider.core.lookup import enclosing_keys
from blogspider.core.urls import site_of, url_key
from rank_jobs.trust.records import Blog, Outlinks, decode_targets

ANCHORS_A_SITE = 3
ANCHOR_LENGTH = 100
MOST_MOVES = 5


class Citation(NamedTuple):
    source: str  # Blog keys.
    source_site: str
    target: str
    target_key: str  # The address linked to.
    anchors: list[str]


class Directory:
    """Finds the blog that an address belongs to. Old addresses that redirect to a blog are its own."""

    def __init__(self, blogs: Sequence[Blog]) -> None:
        self._blogs = {blog.key: blog for blog in blogs if blog.post_count}
        moves = {blog.key: url_key(blog.moved_to) for blog in blogs if blog.moved_to and not blog.post_count}
        for old, new in moves.items():
            for _ in range(MOST_MOVES):
                new = moves.get(new, new)
            if new in self._blogs:
                self._blogs[old] = self._blogs[new]
        self._sites = {site_of(key) if key in moves else blog.site for key, blog in self._blogs.items()}

    def site_now(self, site: str) -> str:
        return blog.site if (blog := self._blogs.get(site)) else site

    def citations(self, source: Blog, outlinks: Outlinks) -> Iterator[Citation]:
        for site, targets in zip(outlinks.sites, outlinks.targets, strict=True):
            if site not in self._sites:
                continue
            for key, anchors in decode_targets(targets):
                blog = self._blogs.get(next((k for k in enclosing_keys(key) if k in self._blogs), ""))
                if blog and blog.site != source.site:
                    yield Citation(source.key, source.site, blog.key, key, anchors)


def capped(citations: Iterable[Citation]) -> Iterator[Citation]:
    """Let each site say a few things about a blog, each once. Its further links to that blog are dropped."""
    said: dict[tuple[str, str], list[set[str]]] = {}
    for citation in citations:
        first = (citation.source_site, citation.target) not in said
        before = said.setdefault((citation.source_site, citation.target), [])
        anchors = []
        for anchor in citation.anchors:
            if len(before) == ANCHORS_A_SITE:
                break
            words = {word.casefold(): word for word in anchor[:ANCHOR_LENGTH].split()}
            if words and all(earlier.isdisjoint(words) for earlier in before):
                before.append(set(words))
                anchors.append(" ".join(words.values()))
        if anchors or first:
            yield citation._replace(anchors=anchors)
