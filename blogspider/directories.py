"""Public lists of blogs, and which of their entries a run takes."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from blogspider.index.bulk import doc_id
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, operator_of, site_of, url_key
from blogspider.seeds import Seeds
from blogspider.text.analysis import terms

GRACE_SECONDS = 60  # How long a stage goes on once it only waits for operators' pauses.
SHORTEST_WORD_IN_AN_ADDRESS = 4  # Shorter ones turn up within other words.
# For the estimate, which includes the ranking.
START_SECONDS = 5
BLOGS_A_SECOND = 20 * min(os.cpu_count() or 1, 4)  # With more cores, Scrapy's one process is the limit.
BYTES_A_BLOG = 150_000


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


def untried(
    lists: Sequence[Seeds], tried: Collection[str], failed: Collection[str] = (), topics: Sequence[str] = ()
) -> Seeds:
    """All lists as one. The likeliest blogs come first, and the others are spread over lists and operators.

    `tried` has the keys of the addresses that need no visit. Those that `failed` before come last.
    """
    merged, seems_to_fit = Seeds(), _matcher(topics)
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
        for place, (_, _, url) in enumerate(rounds):
            is_likely = seems_to_fit(url, seeds.descriptions.get(url, ""))
            order.setdefault(url, (url_key(url) in failed, not is_likely, place, number))
        merged.sites |= seeds.sites
        merged.schemeless |= seeds.schemeless
        merged.from_the_web |= seeds.from_the_web
    merged.urls = sorted(order, key=order.__getitem__)
    return merged


def seconds_for(urls: Sequence[str], delay: float, *, waits_for_all: bool) -> float:
    """A first pass asks each host for its robots.txt, and each blog for its feed."""
    pauses, hosts = defaultdict[str, float](float), set()
    for url in urls:
        platform = platform_of(host := host_of(url))
        pauses[operator_of(url)] += (1 + (host not in hosts)) * max(
            delay, platform.crawl_delay if platform else 0
        )
        hosts.add(host)
    working, slowest = len(urls) / BLOGS_A_SECOND, max(pauses.values(), default=0)
    return START_SECONDS + max(working, slowest if waits_for_all else min(slowest, working + GRACE_SECONDS))


def _matcher(topics: Sequence[str]) -> Callable[[str, str], bool]:
    """Whether a blog's address, or what a list says of it, has a word of any topic."""
    wanted = set(terms(" ".join(topics)).split())
    spelt = [term for term in wanted if len(term) >= SHORTEST_WORD_IN_AN_ADDRESS]
    return lambda url, description: (
        bool(wanted)
        and (any(term in site_of(url) for term in spelt) or not wanted.isdisjoint(terms(description).split()))
    )


def may_enter(url: str) -> bool:
    platform = platform_of(host_of(url))
    return platform is None or platform.discoverable
