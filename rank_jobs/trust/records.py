"""What the trust job knows about a blog."""

from collections.abc import Iterable
from typing import Self

import msgspec

from blogspider.model.records import Json
from blogspider.model.visibility import CrawlFacts, Finding, Injection, Visibility
from rank_jobs.facts import LinkFacts
from rank_jobs.mirrors.fingerprints import Fingerprints
from rank_jobs.mirrors.provenance import Provenance
from rank_jobs.signals import Signal


class Content(msgspec.Struct, array_like=True, gc=False):
    """All that is needed of a blog's posts."""

    signals: list[Signal]
    provenance: Provenance
    fingerprints: Fingerprints
    injection: Injection
    traits: list[int]
    is_kept_up: bool


class Outlinks(msgspec.Struct, array_like=True):
    """A blog's followed, unpaid links, by the site that they lead to."""

    sites: list[str]
    counts: list[int]
    targets: list[msgspec.Raw]  # Few lead into the collection, so they are decoded only then.

    @classmethod
    def of(cls, links: Iterable[LinkFacts]) -> Self:
        by_site: dict[str, list[LinkFacts]] = {}
        for link in links:
            if link.followed and link.target_site and not link.paid:
                by_site.setdefault(link.target_site, []).append(link)
        counts = [sum(link.pages for link in some) for some in by_site.values()]
        targets = ([(link.target, link.anchors) for link in some] for some in by_site.values())
        return cls(list(by_site), counts, [msgspec.Raw(msgspec.msgpack.encode(some)) for some in targets])


def decode_targets(targets: msgspec.Raw) -> list[tuple[str, tuple[str, ...]]]:
    """Each target's URL key and anchor texts."""
    return _TARGETS.decode(targets)


_TARGETS = msgspec.msgpack.Decoder(list[tuple[str, tuple[str, ...]]])


class Assessment(msgspec.Struct, kw_only=True, gc=False):
    """The fields of a blog's document that only a whole run of the job can work out."""

    finding: Finding = Finding()
    host_rank: float | None = None
    cited_by: int = 0


class BlogRecord(msgspec.Struct, kw_only=True, gc=False):
    """As much of a blog's document as this job reads."""

    key: str
    url: str = ""
    site: str = ""
    title: str | None = None
    canonical: str | None = None
    feed_url: str | None = None
    post_count: int = 0
    partly_read: bool = False
    last_post: str | None = None
    checked_at: str | None = None
    revision: str | None = None
    moved_to: str | None = None
    crawl: CrawlFacts
    assessment: Assessment
    visibility: Visibility

    @classmethod
    def of(cls, document: Json) -> Self:
        """The document is flat, and each part takes its own fields from it."""
        fields = {name: value for name, value in document.items() if value is not None}
        return msgspec.convert(fields | dict.fromkeys(_PARTS, fields), cls)


_PARTS = {"crawl": CrawlFacts, "assessment": Assessment, "visibility": Visibility}
BLOG_FIELDS = [name for part in (BlogRecord, *_PARTS.values()) for name in part.__struct_fields__]
