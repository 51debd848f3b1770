"""From many addresses, as a subscription list has them, to the blogs that they belong to."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.lookup import enclosing_keys
from blogspider.index.store import Store
from blogspider.model.urls import site_of, url_key

MOST_MOVES = 5
VALUES_A_QUERY = 20_000  # The engine takes 65,536.


class _Blog(msgspec.Struct):
    key: str
    site: str | None = None
    feed_url: str | None = None
    seeds: list[str] | None = None
    moved_to: str | None = None
    mirror_of: str | None = None


def blog_keys(store: Store, addresses: Iterable[str]) -> dict[str, str]:
    """The key of each known address's blog. A mirror, or a blog that has moved, stands for its original."""
    keys = {address: key for address in addresses if (key := _key(address))}
    by_key = _by_key(store, {outer for key in keys.values() for outer in _within_site(key)})
    found = {key: by_key[k] for key in keys.values() for k in reversed(_within_site(key)) if k in by_key}
    found |= _by_feed(store, [address for address, key in keys.items() if key not in found])
    found |= _by_seed(store, set(keys.values()) - found.keys())
    found |= _alone_on_site(store, set(keys.values()) - found.keys())
    for _ in range(MOST_MOVES):
        moves = {key: url_key(to) for key, blog in found.items() if (to := blog.moved_to or blog.mirror_of)}
        originals = _by_key(store, set(moves.values()))
        found |= {key: originals[to] for key, to in moves.items() if to in originals}
    return {address: found[key].key for address, key in keys.items() if key in found}


def listed_keys(store: Store, addresses: Sequence[str], sites: Mapping[str, str]) -> dict[str, str | None]:
    """For every address of a subscription list. `sites` gives a feed's blog, where the list names it."""
    found = blog_keys(store, [*addresses, *(sites[address] for address in addresses if address in sites)])
    return {address: found.get(address) or found.get(sites.get(address, "")) for address in addresses}


def _key(address: str) -> str | None:
    try:
        return url_key(address if "://" in address else f"https://{address}")
    except ValueError:
        return None


def _within_site(key: str) -> Sequence[str]:
    return [outer for outer in enclosing_keys(key) if len(outer) >= len(site_of(key))]


def _by_key(store: Store, keys: set[str]) -> dict[str, _Blog]:
    documents = store.get_many("blogs", map(doc_id, keys), _Blog.__struct_fields__).values()
    return {blog.key: blog for blog in msgspec.convert(list(documents), list[_Blog])}


def _having(store: Store, field: str, values: Sequence[str]) -> list[_Blog]:
    parts = (values[start : start + VALUES_A_QUERY] for start in range(0, len(values), VALUES_A_QUERY))
    hits = (
        hit
        for part in parts
        for hit in store.scan("blogs", {"terms": {field: part}}, _Blog.__struct_fields__)
    )
    return sorted((msgspec.convert(hit["_source"], _Blog) for hit in hits), key=lambda blog: blog.key)


def _by_feed(store: Store, addresses: Iterable[str]) -> dict[str, _Blog]:
    """A feed may lie on another host, and a list may be older than its move to https."""
    bare = (address.split("://", 1)[-1].removeprefix("www.").removesuffix("/") for address in addresses)
    starts = ("http://", "https://", "http://www.", "https://www.")
    spellings = [start + address + end for address in bare for start in starts for end in ("", "/")]
    return {url_key(blog.feed_url or ""): blog for blog in _having(store, "feed_url", spellings)}


def _by_seed(store: Store, keys: set[str]) -> dict[str, _Blog]:
    """The crawler notes the addresses that led it to a blog."""
    return {seed: blog for blog in _having(store, "seeds", list(keys)) for seed in blog.seeds or ()}


def _alone_on_site(store: Store, keys: set[str]) -> dict[str, _Blog]:
    """A host that holds one blog, under a path, stands for that blog."""
    on_site: dict[str, list[_Blog]] = {}
    for blog in _having(store, "site", list(keys)):
        on_site.setdefault(blog.site or "", []).append(blog)
    return {site: blogs[0] for site, blogs in on_site.items() if len(blogs) == 1}
