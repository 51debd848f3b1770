"""Showing verdicts, or their withdrawal, at once. The next rank run works out what they mean for others."""

from collections.abc import Iterable, Mapping

import msgspec

from blogspider.index import schema
from blogspider.index.bulk import patch
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import site_of
from blogspider.model.verdicts import Ruling
from blogspider.model.visibility import Copying, Finding
from rank_jobs import topics
from rank_jobs.trust.evidence import read_blogs
from rank_jobs.trust.publishing import publish


def apply_verdicts(store: Store, verdicts: Mapping[str, Ruling], keys: Iterable[str]) -> None:
    """To the blogs on the sites of these keys, since a verdict may name a blog by its site or by a post."""
    if blogs := read_blogs(store, {"terms": {"site": sorted(set(map(site_of, keys)))}}):
        publish(store, blogs, verdicts)
        topics.rerank(store, [blog.key for blog in blogs])


def keep_hidden_copies(live: Store, rebuilt: Store) -> None:
    """For a rebuild. A removed blog leaves nothing to compare its copies with, so their finding stands."""
    if "blogs" in schema.live_indices(live):
        judged = {"bool": {"should": [{"term": {"hidden": True}}, {"exists": {"field": "verdict"}}]}}
        findings = ((hit["_id"], _finding(hit["_source"])) for hit in live.scan("blogs", judged))
        rebuilt.write(patch("blogs", id, {"finding": found}) for id, found in findings if found.copying.hides)


def _finding(blog: Json) -> Finding:
    """Indices before format 3 hold only what was shown."""
    if "finding" in blog or not blog.get("mirror_of"):
        return msgspec.convert(blog.get("finding") or {}, Finding)
    grounds = [why for why in blog.get("grounds", ()) if why["text"] in blog["mirror_reasons"]]
    fields = {"original": blog["mirror_of"], "grade": blog["mirror_grade"], "loss": 1.0, "grounds": grounds}
    return Finding(copying=msgspec.convert(fields, Copying))
