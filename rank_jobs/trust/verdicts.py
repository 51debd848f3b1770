"""The user's own verdicts, which outlast every crawl and every job."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter

import msgspec

from blogspider.core.bulk import delete, doc_id, patch, put
from blogspider.core.clock import now_iso
from blogspider.core.store import Store
from blogspider.core.urls import site_of, within
from rank_jobs.trust.evidence import read_blogs
from rank_jobs.trust.records import Blog, Judgement
from rank_jobs.trust.wording import ground


def read_verdicts(store: Store) -> dict[str, str]:
    """Each verdict by the key that it was given for, oldest first."""
    store.refresh("verdicts")
    documents = sorted(
        (hit["_source"] for hit in store.scan("verdicts")), key=itemgetter("decided_at", "key")
    )
    return {document["key"]: document["verdict"] for document in documents}


def by_blog(verdicts: Mapping[str, str], blogs: Sequence[Blog]) -> dict[str, str]:
    """The verdict on each blog. One given before the crawl may name a post of it, or only its site."""
    keys = {blog.key for blog in blogs}
    on_site = defaultdict(list)
    for blog in blogs:
        on_site[blog.site].append(blog.key)
    found: dict[str, str] = {}
    for key, verdict in verdicts.items():
        if key not in keys:
            holders = [k for k in on_site[site_of(key)] if within(key, k)]
            found |= dict.fromkeys([max(holders, key=len)] if holders else on_site[key], verdict)
    return found | {key: verdict for key, verdict in verdicts.items() if key in keys}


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


def decide(store: Store, key: str, url: str, verdict: str) -> None:
    """Record the verdict, and apply it to the blog if there is one yet."""
    id = doc_id(key)
    store.write([put("verdicts", id, {"key": key, "url": url, "verdict": verdict, "decided_at": now_iso()})])
    standing = store.get("blogs", id, ("host_rank", "cited_by")) or {}
    fields = msgspec.to_builtins(overruled(Judgement(**standing), verdict))
    if verdict == "remove":
        fields |= {"state": "removed", "next_check": None, "page_count": 0, "post_count": 0, "revision": None}
        fields |= {"first_post": None, "last_post": None, "home_text": "", "description": ""}
    else:
        _follow_again(store, key)
    store.write([patch("blogs", id, fields)])
    if verdict == "remove":
        for index in ("posts", "links", "pages", "evidence"):
            store.delete_matching(index, {"term": {"blog": key}})
    store.refresh("verdicts", "blogs")


def withdraw(store: Store, key: str) -> list[str]:
    """Forget the verdicts on a blog, and return their keys. The next job goes by the evidence again."""
    neighbours = [blog for blog in read_blogs(store) if blog.site == site_of(key)]
    given = [k for k in read_verdicts(store) if k == key or key in by_blog({k: k}, neighbours)]
    store.write(delete("verdicts", doc_id(k)) for k in given)
    _follow_again(store, key)
    store.refresh("verdicts", "blogs")
    return given


def _follow_again(store: Store, key: str) -> None:
    """A blog whose removal is lifted is due, so the next refresh crawls it."""
    if (store.get("blogs", doc_id(key), ["state"]) or {}).get("state") == "removed":
        store.write([patch("blogs", doc_id(key), {"next_check": now_iso(), "crawled_at": None})])
