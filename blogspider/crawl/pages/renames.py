"""A post that turns up at a second address may have left its first. So all of its addresses are checked."""

from collections import defaultdict

from blogspider.crawl.pages.deletions import FEW_POSTS
from blogspider.crawl.pages.fetching import Fetcher
from blogspider.crawl.plans import Plan
from blogspider.extract.text import folded
from blogspider.model.records import Blog, Post

MOST_NAMESAKES = 3  # More posts with one title are a series.


def check_other_addresses(fetcher: Fetcher, blog: Blog) -> Plan[set[str]]:
    """Returns the keys that have just gone missing while their post answers at another address."""
    pages, since = fetcher.pages, fetcher.pages.freshness.sources_since
    urls = {key: entry.url.partition("#")[0] for key, entry in pages.entries.items()}
    urls |= {key: page.url for key, page in pages.stored.items()}
    left: set[str] = set()
    for keys in _addresses_by_title(blog):
        twins = [pages.get(key, urls[key]) for key in sorted(keys & urls.keys())]
        if len(twins) > 1 and any(x.key not in pages.stored or x.downloaded_at >= since for x in twins):
            twins = yield from fetcher.check(twins)
            if any(page.is_working for page in twins):
                left |= {page.key for page in twins if page.missing_since}
    if (
        len(left) >= FEW_POSTS
    ):  # The blog has changed its addresses, so those that it no longer lists are dead.
        yield from fetcher.check([pages.get(x.key, urls[x.key]) for x in blog.posts if x.key in urls])
    return left


def _addresses_by_title(blog: Blog) -> list[set[str]]:
    """A new generator may change a post's text a little, and then only its title gives it away."""
    by_title: dict[str, list[Post]] = defaultdict(list)
    for post in blog.posts:
        by_title[folded(post.title)].append(post)
    groups = [posts for posts in by_title.values() if len(posts) <= MOST_NAMESAKES]
    groups += [[post] for posts in by_title.values() if len(posts) > MOST_NAMESAKES for post in posts]
    return [{key for post in posts for key in (post.key, *post.aliases)} for posts in groups]
