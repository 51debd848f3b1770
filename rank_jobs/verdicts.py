"""Showing verdicts, or their withdrawal, in the results at once. The next rank run works out the rest."""

from collections.abc import Sequence

import msgspec

from blogspider.index import schema
from blogspider.index.bulk import doc_id, patch
from blogspider.index.store import Store
from blogspider.index.verdicts import verdict_on
from rank_jobs import topics
from rank_jobs.trust.records import Judgement
from rank_jobs.trust.verdicts import overruled


def apply_verdicts(store: Store, blog_keys: Sequence[str]) -> None:
    """Only these blogs change, so their hidden copies stay hidden. One with no verdict starts unsuspected."""
    documents = store.get_many("blogs", map(doc_id, blog_keys), ("key", "host_rank", "cited_by"))
    actions = []
    for id, document in documents.items():
        verdict = verdict_on(store, document.pop("key"))
        judgement = overruled(Judgement(**document, weight=1.0), verdict)
        actions.append(patch("blogs", id, msgspec.to_builtins(judgement)))
    store.write(actions)
    store.refresh("blogs")
    topics.rerank(store, blog_keys)


def keep_hidden_copies(live: Store, rebuilt: Store) -> None:
    """For a rebuild. A removed blog leaves nothing to compare its copies with, so their judgement stands."""
    if "blogs" in schema.live_indices(live):
        copies = {"bool": {"filter": [{"term": {"hidden": True}}, {"exists": {"field": "mirror_of"}}]}}
        hits = live.scan("blogs", copies, Judgement.__struct_fields__)
        rebuilt.write(patch("blogs", hit["_id"], hit["_source"]) for hit in hits)
