"""The one writer of what a visitor may see of a blog."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

import msgspec

from blogspider.index.bulk import doc_id, patch
from blogspider.index.documents import post_id
from blogspider.index.lease import lease
from blogspider.index.lookup import INJECTED
from blogspider.index.store import Store
from blogspider.model.verdicts import Ruling, by_blog
from blogspider.model.visibility import Finding, visibility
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
    injected: dict[str, list[str]] = {}
    for blog in blogs:
        assessment = assessments[blog.key] if assessments else blog.assessment
        visible = visibility(assessment.finding, rulings.get(blog.key), blog.crawl)
        if visible.injected_posts or blog.visibility.injected_posts:
            injected[blog.key] = assessment.finding.injection.posts if visible.injected_posts else []
        if (assessment, visible) != (blog.assessment, blog.visibility):
            blog.assessment, blog.visibility = assessment, visible
            # In one update, so that a killed job leaves no blog half judged.
            fields = msgspec.structs.asdict(assessment) | msgspec.structs.asdict(visible)
            if assessment.finding == Finding():  # As for nearly all blogs.
                fields["finding"] = None
            actions.append(patch("blogs", doc_id(blog.key), fields))
    if injected:
        _mark_posts(store, injected)
    store.write(actions)
    store.refresh("blogs")
    return len(actions)


def _mark_posts(store: Store, injected: Mapping[str, Sequence[str]]) -> None:
    """At every run, since a post that is crawled again loses its mark."""
    wanted = {post_id({"blog": blog, "key": key}) for blog, keys in injected.items() for key in keys}
    store.refresh("posts")
    theirs = {"bool": {"filter": [INJECTED, {"terms": {"blog": list(injected)}}]}}
    marked = {hit["_id"] for hit in store.scan("posts", theirs, ())}
    store.write(patch("posts", id, {"injected": id in wanted}) for id in marked ^ wanted)
    store.refresh("posts")
