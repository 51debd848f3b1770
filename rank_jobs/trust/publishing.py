"""The one writer of what a visitor may see of a blog."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

import msgspec

from blogspider.index.bulk import doc_id, patch
from blogspider.index.lease import lease
from blogspider.index.store import Store
from blogspider.model.verdicts import Ruling, by_blog
from blogspider.model.visibility import visibility
from rank_jobs.trust.records import Assessment, BlogRecord


def verdicts_lease(store: Store) -> AbstractContextManager[None]:
    """Held for moments, from reading the verdicts to publishing, so that no job overwrites a newer one."""
    return lease(store, "verdicts", on_wait=lambda holder: None)


def publish(
    store: Store,
    blogs: Sequence[BlogRecord],
    verdicts: Mapping[str, Ruling],
    assessments: Mapping[str, Assessment] | None = None,
) -> int:
    """With no new `assessments`, the stored ones stand. Returns how many blogs changed."""
    rulings = by_blog(verdicts, (blog.key for blog in blogs))
    actions = []
    for blog in blogs:
        assessment = assessments[blog.key] if assessments else blog.assessment
        visible = visibility(assessment.finding, rulings.get(blog.key), blog.crawl)
        if (assessment, visible) != (blog.assessment, blog.visibility):
            blog.assessment, blog.visibility = assessment, visible
            # In one update, so that a killed job leaves no blog half judged.
            fields = msgspec.structs.asdict(assessment) | msgspec.structs.asdict(visible)
            actions.append(patch("blogs", doc_id(blog.key), fields))
    store.write(actions)
    store.refresh("blogs")
    return len(actions)
