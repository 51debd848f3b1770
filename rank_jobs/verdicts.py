"""Showing a verdict, or its withdrawal, in the results at once. The next rank run works out the rest."""

from collections.abc import Sequence

import msgspec

from blogspider.index.bulk import doc_id, patch
from blogspider.index.store import Store
from blogspider.index.verdicts import verdict_on
from rank_jobs import topics
from rank_jobs.trust.records import Judgement
from rank_jobs.trust.verdicts import overruled


def apply_verdicts(store: Store, blog_keys: Sequence[str]) -> None:
    for key in blog_keys:
        standing = store.get("blogs", doc_id(key), ("host_rank", "cited_by")) or {}
        judgement = overruled(Judgement(**standing, weight=1.0), verdict_on(store, key))
        store.write([patch("blogs", doc_id(key), msgspec.to_builtins(judgement))])
    store.refresh("blogs")
    topics.rerank(store, blog_keys)
