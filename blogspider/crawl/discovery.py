"""New blogs, from the links in the posts and blogrolls of known ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from blogspider.core.bulk import doc_id
from blogspider.core.clients import Json
from blogspider.core.store import Store
from blogspider.core.urls import url_key
from blogspider.extract import may_discover

TRIES_PER_NEW_BLOG = 5  # Most links lead to something other than a blog.
RUNS_TRIED = 3  # A candidate that fails in so many runs is not tried again.


class Candidate(NamedTuple):
    url: str
    votes: int


def candidates(store: Store, sources: Sequence[str], excluded: Collection[str]) -> list[Candidate]:
    """Unknown sites that the blogs with these keys recommend, the most linked first."""
    store.refresh("links")
    voters: dict[str, set[str]] = defaultdict(set)
    in_blogroll: set[str] = set()
    spellings: dict[str, str] = {}
    for link in _recommendations(store, sources):
        if (home := may_discover(link["url"])) and (key := url_key(home)) not in excluded:
            voters[key].add(link["site"])
            spellings[key] = max(home, spellings.get(key, ""))  # https sorts after http.
            if link["blogroll"]:
                in_blogroll.add(key)
    known = store.get_many("blogs", map(doc_id, voters), ["key", "state", "failures", "page_count"])
    # Between equals, a blogroll entry is the likelier to be a blog.
    ranked = [
        Candidate(spellings[key], 2 * len(sites) + (key in in_blogroll))
        for key, sites in voters.items()
        if _is_untried(known.get(doc_id(key)))
    ]
    return sorted(ranked, key=lambda candidate: (-candidate.votes, -len(candidate.url), candidate.url))


def _recommendations(store: Store, sources: Sequence[str]) -> Iterator[Json]:
    meant = [{"term": {"blogroll": True}}, {"range": {"post_count": {"gt": 0}}}]
    for start in range(0, len(sources), 10_000):
        ours = [{"terms": {"blog": sources[start : start + 10_000]}}, {"term": {"followed": True}}]
        query = {"bool": {"filter": ours, "should": meant, "minimum_should_match": 1}}
        yield from (hit["_source"] for hit in store.scan("links", query, ["url", "site", "blogroll"]))


def _is_untried(blog: Json | None) -> bool:
    if blog is None:
        return True
    return blog.get("state") == "failing" and not blog.get("page_count") and blog["failures"] < RUNS_TRIED
