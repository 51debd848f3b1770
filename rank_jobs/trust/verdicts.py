"""What the user's verdict does to a judgement."""

from collections.abc import Iterable, Mapping

import msgspec

from blogspider.model.urls import url_key
from rank_jobs.reasons import ground
from rank_jobs.trust.records import Blog, Judgement


def overruled(judgement: Judgement, verdict: str | None) -> Judgement:
    """The judgement as the user's verdict leaves it."""
    plain = Judgement(host_rank=judgement.host_rank, cited_by=judgement.cited_by, verdict=verdict, weight=1.0)
    if verdict == "allow":
        return plain
    if verdict == "block":
        why = ground("blocked")
        blocked = {"spam_signals": ["blocked"], "spam_reasons": [why.text], "grounds": [why]}
        return msgspec.structs.replace(
            plain, spam_score=1.0, is_spam=True, weight=0.0, hidden=True, **blocked
        )
    if verdict == "remove":
        return Judgement(verdict=verdict, weight=0.0, hidden=True)
    return judgement


def copies_of_removed(blogs: Iterable[Blog], verdicts: Mapping[str, str]) -> dict[str, Judgement]:
    """A removed blog leaves nothing to compare with, so its hidden copies keep the judgement they have."""
    return {
        blog.key: blog.judgement
        for blog in blogs
        if blog.hidden and blog.mirror_of and verdicts.get(url_key(blog.mirror_of)) == "remove"
    }
