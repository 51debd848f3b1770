"""New blogs, from the links in the posts and blogrolls of known ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from blogspider.extract import may_discover
from blogspider.index.blogs import read_blogs
from blogspider.index.store import Store
from blogspider.model.blog_state import KnownBlog, State
from blogspider.model.records import Json
from blogspider.model.urls import url_key

TRIES_PER_NEW_BLOG = 5  # Most links lead to something other than a blog.
RUNS_TRIED = 3  # A candidate that fails in so many runs is not tried again.


class Candidate(NamedTuple):
    url: str
    votes: int
    linked: str  # An address that was really linked to, in case the host's root is not where the blog is.


class Found(NamedTuple):
    candidates: list[Candidate]  # The most linked first.
    known_blogs: set[str]  # Keys of the linked blogs that are indexed already.


def linked_from(store: Store, sources: Sequence[str], excluded: Collection[str]) -> Found:
    """The sites that the blogs with these keys recommend."""
    store.refresh("links")
    voters: dict[str, set[str]] = defaultdict(set)
    in_blogroll: set[str] = set()
    shortest: dict[str, str] = {}
    for link in _recommendations(store, sources):
        url: str = link["url"]
        if (home := may_discover(url)) and (key := url_key(home)) not in excluded:
            voters[key].add(link["site"])
            shortest[key] = min([url, shortest.setdefault(key, url)], key=_plainness)
            if link["blogroll"]:
                in_blogroll.add(key)
    known = read_blogs(store, voters)
    # Between equals, a blogroll entry is the likelier to be a blog.
    ranked = [
        Candidate(
            may_discover(shortest[key]) or shortest[key], 2 * len(sites) + (key in in_blogroll), shortest[key]
        )
        for key, sites in voters.items()
        if is_untried(known.get(key))
    ]
    ranked.sort(key=lambda candidate: (-candidate.votes, -len(candidate.url), candidate.url))
    return Found(ranked, {key for key, blog in known.items() if blog.contents.post_count})


def _plainness(url: str) -> tuple[int, bool, str]:
    return len(url_key(url)), not url.startswith("https:"), url


def _recommendations(store: Store, sources: Sequence[str]) -> Iterator[Json]:
    meant = [{"term": {"blogroll": True}}, {"range": {"post_count": {"gt": 0}}}]
    for start in range(0, len(sources), 10_000):
        ours = [{"terms": {"blog": sources[start : start + 10_000]}}, {"term": {"followed": True}}]
        query = {"bool": {"filter": ours, "should": meant, "minimum_should_match": 1}}
        yield from (hit["_source"] for hit in store.scan("links", query, ["url", "site", "blogroll"]))


def is_untried(blog: KnownBlog | None) -> bool:
    if blog is None:
        return True
    state = blog.state
    if state.state is State.CRAWLING:
        return not blog.contents.post_count
    return state.state is State.FAILING and not state.page_count and state.failures < RUNS_TRIED
