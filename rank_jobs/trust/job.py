"""The trust job: read the evidence, judge, and write back what changed."""

from collections.abc import Set
from dataclasses import dataclass
from functools import partial

from blogspider.config import Config
from blogspider.index.store import Store
from blogspider.index.verdicts import read_verdicts
from blogspider.model.urls import site_of
from blogspider.model.verdicts import by_blog
from blogspider.terminal import counted
from rank_jobs.link_farms import site_lists
from rank_jobs.trust import host_documents
from rank_jobs.trust.anchor_text import Anchors, BlogFinder, Citation, anchors_by_blog, capped
from rank_jobs.trust.collection import Collection
from rank_jobs.trust.evidence import blogs_linking_to, read_blogs, read_evidence, renew_evidence
from rank_jobs.trust.judge import judge, may_cite
from rank_jobs.trust.publishing import publish, verdicts_lease
from rank_jobs.trust.records import BlogRecord
from rank_jobs.workers import IN_PROCESS, RankWorkers, in_own_process

# Posts. From here on the merge gets a process of its own, since Python would keep its memory from later jobs.
LARGE_COLLECTION = 100_000


@dataclass(frozen=True)
class Summary:
    blogs: int
    hosts: int
    farms: int
    spam: int
    demoted: int
    mirrors: int
    changed: int  # Blog documents written.
    anchors: dict[str, Anchors]  # By blog key. The citations themselves take ten times the memory.

    def __str__(self) -> str:
        return (
            f"Judged {counted(self.blogs, 'blog')} among {counted(self.hosts, 'host')}: "
            f"{counted(self.farms, 'link farm')}, {self.spam:,} hidden as spam, {self.demoted:,} demoted, "
            f"{counted(self.mirrors, 'mirror')}."
        )


def run(store: Store, config: Config, workers: RankWorkers = IN_PROCESS, *, full: bool = False) -> Summary:
    merge = partial(_judge_and_write, store, site_lists.whitelist_of(config.home))
    blogs = read_blogs(store)
    renew_evidence(store, workers, blogs, full=full)
    is_large = sum(blog.post_count for blog in blogs) >= LARGE_COLLECTION
    return in_own_process(merge, blogs) if is_large else merge(blogs)


def _judge_and_write(store: Store, trusted: Set[str], blogs: list[BlogRecord]) -> Summary:
    collection = Collection.of(read_evidence(store, blogs), BlogFinder(blogs))
    outcome = judge(collection, trusted, by_blog(read_verdicts(store), [blog.key for blog in blogs]))
    with verdicts_lease(store):
        changed = publish(store, blogs, read_verdicts(store), outcome.assessments)
    store.write(host_documents.changes(store, collection, outcome))
    store.refresh("hosts")
    judgements = [blog.visibility for blog in blogs if blog.post_count]
    return Summary(
        blogs=len(judgements),
        hosts=len(collection.hostmap.hosts),
        farms=len(outcome.spam.farms),
        spam=sum(judgement.is_spam for judgement in judgements),
        demoted=sum(not judgement.hidden and judgement.weight != 1 for judgement in judgements),
        mirrors=sum(judgement.mirror_of is not None for judgement in judgements),
        changed=changed,
        anchors=anchors_by_blog(outcome.citations),
    )


def citations(store: Store, targets: Set[str] | None = None) -> list[Citation]:
    """The links that may pass anchor text, by the judgements that stand: to these blog keys, or to any."""
    if targets is None:
        finder = BlogFinder(blogs := read_blogs(store))
    else:
        theirs = {"terms": {"site": sorted(set(map(site_of, targets)))}}
        finder = BlogFinder(
            read_blogs(store, {"bool": {"should": [theirs, {"exists": {"field": "moved_to"}}]}})
        )
        blogs = read_blogs(
            store, {"terms": {"key": sorted(blogs_linking_to(store, finder.sites_of(targets)))}}
        )
    sources = [blog for blog in blogs if blog.post_count and may_cite(blog.visibility)]
    renew_evidence(store, IN_PROCESS, sources, full=False)
    evidence = read_evidence(store, sources)
    found = capped(c for blog, _, outlinks in evidence for c in finder.citations(blog, outlinks))
    return [citation for citation in found if targets is None or citation.target in targets]
