"""Public lists of blogs, and which of their entries a run takes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from blogspider.index.bulk import doc_id
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, operator_of, url_key
from blogspider.seeds import Seeds

BLOGS_PER_OPERATOR = 200  # Their first pass takes ten minutes. More come after all other operators' blogs.
# For the estimate. A first pass has two or three requests, and a feed about 20 posts.
REQUESTS_A_BLOG = 2.5
BLOGS_A_SECOND = 8
BYTES_A_BLOG = 300_000


class Directory(NamedTuple):
    name: str
    credit: str
    language: str
    url: str


DIRECTORIES = (
    Directory(
        "Kagi Small Web",
        "https://github.com/kagisearch/smallweb, MIT licence",
        "en",
        "https://raw.githubusercontent.com/kagisearch/smallweb/main/smallweb.txt",
    ),
    Directory(
        "Awesome Devblog",
        "https://github.com/awesome-devblog/awesome-devblog",
        "ko",
        "https://raw.githubusercontent.com/awesome-devblog/awesome-devblog/main/db.yml",
    ),
)


class Cost(NamedTuple):
    seconds: float
    bytes: int


def untried(lists: Sequence[Seeds], tried: Collection[str], failed: Collection[str] = ()) -> Seeds:
    """All lists as one, in an order in which any first part is spread over the lists and their operators.

    `tried` has the keys of the addresses that need no visit. Those that `failed` before come last.
    """
    merged = Seeds()
    order: dict[str, tuple[bool, bool, int, int]] = {}
    for number, seeds in enumerate(lists):
        by_operator = defaultdict(list)
        for url in sorted(seeds.urls, key=doc_id):  # Lists are alphabetical, and a sample should not be.
            addresses = [url, *filter(None, [seeds.sites.get(url)])]
            if all(may_enter(each) and url_key(each) not in tried for each in addresses):
                by_operator[operator_of(url)].append(url)
        rounds = sorted(
            (turn, doc_id(url), url) for urls in by_operator.values() for turn, url in enumerate(urls)
        )
        for place, (turn, _, url) in enumerate(rounds):
            order.setdefault(url, (url_key(url) in failed, turn >= BLOGS_PER_OPERATOR, place, number))
        merged.sites |= seeds.sites
        merged.schemeless |= seeds.schemeless
        merged.from_the_web |= seeds.from_the_web
    merged.urls = sorted(order, key=order.__getitem__)
    return merged


def cost_of(urls: Sequence[str], delay: float) -> Cost:
    busiest = max(Counter(map(operator_of, urls)).values(), default=0)
    return Cost(max(len(urls) / BLOGS_A_SECOND, busiest * REQUESTS_A_BLOG * delay), len(urls) * BYTES_A_BLOG)


def may_enter(url: str) -> bool:
    platform = platform_of(host_of(url))
    return platform is None or platform.discoverable
