"""The user's own verdicts, which outlast every crawl and every job."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, TypeVar

from blogspider.model.urls import site_of, within

Ruling = Literal["allow", "block", "remove"]
T = TypeVar("T")


def by_blog(verdicts: Mapping[str, T], blog_keys: Iterable[str]) -> dict[str, T]:
    """The verdict on each blog. One given before the crawl may name a post of it, or only its site."""
    keys = set(blog_keys)
    on_site = defaultdict(list)
    for key in keys:
        on_site[site_of(key)].append(key)
    found: dict[str, T] = {}
    for key, verdict in verdicts.items():
        if key not in keys:
            holders = [k for k in on_site[site_of(key)] if within(key, k)]
            found |= dict.fromkeys([max(holders, key=len)] if holders else on_site[key], verdict)
    return found | {key: verdict for key, verdict in verdicts.items() if key in keys}
