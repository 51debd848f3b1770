"""Links between the blogs of the collection, and the anchor text that they may pass."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, groupby
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from blogspider.index.lookup import enclosing_keys
from blogspider.model.urls import site_of, url_key
from blogspider.text.analysis import terms
from rank_jobs.trust.parameters import ANCHOR_TEXT
from rank_jobs.trust.records import BlogRecord, Outlinks, decode_targets

_SOURCE_SITE = attrgetter("source_site")

Anchors = dict[str, int]  # For each term in the links to one blog, how many sites use it.


class Citation(msgspec.Struct, frozen=True, gc=False):
    source: str  # Blog keys.
    source_site: str
    target: str
    target_key: str  # The address linked to.
    anchors: tuple[str, ...]


class BlogFinder:
    """Finds the blog that an address belongs to. Old addresses that redirect to a blog are its own."""

    def __init__(self, blogs: Sequence[BlogRecord]) -> None:
        self._blogs = {blog.key: blog for blog in blogs if blog.post_count}
        self._keys_on_site: dict[str, list[str]] = {}
        self.moved_sites: dict[str, str] = {}
        for blog in self._blogs.values():
            self._keys_on_site.setdefault(blog.site, []).append(blog.key)
        moves = {blog.key: url_key(blog.moved_to) for blog in blogs if blog.moved_to and not blog.post_count}
        for old, new in moves.items():
            for _ in range(ANCHOR_TEXT.most_moves):
                new = moves.get(new, new)
            if new in self._blogs:
                self._blogs[old] = self._blogs[new]
                self._keys_on_site.setdefault(site_of(old), []).append(old)
                self.moved_sites[old] = self._blogs[new].site

    def citations(self, source: BlogRecord, outlinks: Outlinks) -> Iterator[Citation]:
        for site, targets in zip(outlinks.sites, outlinks.targets, strict=True):
            if keys := self._keys_on_site.get(site):
                for key, anchors in decode_targets(targets):
                    blog = self._blogs[site] if keys == [site] else self._holder(key)
                    if blog and blog.site != source.site:
                        yield Citation(source.key, source.site, blog.key, key, anchors)

    def sites_of(self, blog_keys: Set[str]) -> list[str]:
        """The sites that these blogs are on, or were."""
        return sorted({site_of(key) for key, blog in self._blogs.items() if blog.key in blog_keys})

    def _holder(self, key: str) -> BlogRecord | None:
        return next((self._blogs[k] for k in enclosing_keys(key) if k in self._blogs), None)


def capped(citations: Iterable[Citation]) -> Iterator[Citation]:
    """Let each site say a few things about a blog, each word once. Its further links there are dropped."""
    for _, from_site in groupby(sorted(citations, key=_SOURCE_SITE), _SOURCE_SITE):
        said: dict[str, list[set[str]]] = {}
        for citation in from_site:
            first = citation.target not in said
            anchors = _unsaid(citation.anchors, said.setdefault(citation.target, []))
            if anchors or first:
                yield citation if anchors == citation.anchors else replace(citation, anchors=anchors)


def _unsaid(anchors: Iterable[str], said: list[set[str]]) -> tuple[str, ...]:
    """The anchors that repeat no word of those in `said`, which they join."""
    kept = []
    for anchor in anchors:
        if len(said) == ANCHOR_TEXT.anchors_a_site:
            break
        words = {word.casefold(): word for word in anchor[: ANCHOR_TEXT.longest].split()}
        if words and all(earlier.isdisjoint(words) for earlier in said):
            said.append(set(words))
            kept.append(" ".join(words.values()))
    return tuple(kept)


def anchors_by_blog(citations: Iterable[Citation]) -> dict[str, Anchors]:
    """A site counts once for a term, however it repeats or spells it."""
    cited = defaultdict(list)
    for citation in citations:
        cited[citation.target].append(citation)
    return {key: _anchors(some) for key, some in cited.items()}


def _anchors(citations: Iterable[Citation]) -> Anchors:
    by_site = defaultdict(set)
    for citation in citations:
        by_site[citation.source_site].update(terms(" ".join(citation.anchors)).split())
    return dict(sorted(Counter(chain.from_iterable(by_site.values())).items()))
