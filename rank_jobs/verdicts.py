"""Showing verdicts, or their withdrawal, at once. The next rank run works out what they mean for others."""

from collections.abc import Iterable, Mapping

import msgspec

from blogspider.index import schema
from blogspider.index.bulk import doc_id, patch
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key, within
from blogspider.model.verdicts import Ruling
from blogspider.model.visibility import Copying, Finding
from rank_jobs import topics
from rank_jobs.mirrors.fingerprints import fingerprints_of
from rank_jobs.mirrors.overlaps import same_posts
from rank_jobs.trust.evidence import read_blogs, read_posts
from rank_jobs.trust.publishing import publish


def apply_verdicts(store: Store, verdicts: Mapping[str, Ruling], keys: Iterable[str]) -> None:
    """To the blogs on the sites of these keys, since a verdict may name a blog by its site or by a post."""
    if blogs := read_blogs(store, {"terms": {"site": sorted(set(map(site_of, keys)))}}):
        publish(store, blogs, verdicts)
        topics.rerank(store, [blog.key for blog in blogs])


def known_copies(store: Store) -> dict[str, Copying]:
    """By the address of each blog that was found to copy others, whatever the verdict on it."""
    judged = [{"term": {"hidden": True}}, *({"exists": {"field": name}} for name in ("verdict", "mirror_of"))]
    blogs = (hit["_source"] for hit in store.scan("blogs", {"bool": {"should": judged}}))
    return {blog["url"]: copy for blog in blogs if (copy := _finding(blog).copying) != Copying()}


def keep_hidden_copies(live: Store, rebuilt: Store, noted: Mapping[str, Copying]) -> None:
    """For a rebuild. A removed blog leaves nothing to compare its copies with, so their finding stands."""
    known = known_copies(live) if "blogs" in schema.live_indices(live) else {}
    copies = {**noted, **{url_key(url): copy for url, copy in known.items()}}
    rebuilt.write(
        patch("blogs", doc_id(key), {"finding": Finding(copying=c)}) for key, c in copies.items() if c.hides
    )


def mirrored_posts(store: Store, blog_key: str, post_key: str) -> set[str]:
    """The keys that a post has on the known mirrors of its blog."""
    mirrors = {
        url_key(url): c for url, c in known_copies(store).items() if url_key(c.original or "") == blog_key
    }
    posts, keys = read_posts(store, [blog_key, *mirrors] if mirrors else []), set()
    for mirror, copy in mirrors.items():
        if posts[blog_key] and posts[mirror]:
            pairs = same_posts(fingerprints_of(posts[blog_key])[0], fingerprints_of(posts[mirror])[0])
            keys |= {
                posts[mirror][there].key for here, there in pairs if posts[blog_key][here].key == post_key
            }
        if copy.grade == "identical" and within(post_key, blog_key):  # Its crawl may not have come so far.
            keys.add(mirror + post_key.removeprefix(blog_key))
    return keys


def _finding(blog: Json) -> Finding:
    """Indices before format 3 hold only what was shown."""
    if "finding" in blog or not (blog.get("mirror_of") and blog.get("hidden")):
        return msgspec.convert(blog.get("finding") or {}, Finding)
    grounds = [why for why in blog.get("grounds", ()) if why["text"] in blog["mirror_reasons"]]
    fields = {"original": blog["mirror_of"], "grade": blog["mirror_grade"], "loss": 1.0, "grounds": grounds}
    return Finding(copying=msgspec.convert(fields, Copying))
