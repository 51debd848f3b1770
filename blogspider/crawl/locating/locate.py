"""From a blog, post or feed address to the blog's home."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from blogspider.crawl.job import Hints
from blogspider.crawl.locating.probe import Destination, Probe
from blogspider.crawl.plans import Plan
from blogspider.extract import Page, is_feed_of, may_discover, may_hold, sure_feeds, usual_feeds
from blogspider.extract.homes import site_home
from blogspider.model.platforms import platform_of
from blogspider.model.problems import WALLS, FetchFailed, Trouble
from blogspider.model.urls import host_of, site_of, url_key, within


class Location(NamedTuple):
    home: str
    landed: Page
    page: str | None = None  # The page that the address led to, if it is part of this blog.
    feed: str | None = None  # Or the feed.
    moved: bool = False  # The address redirects for good to another site.

    def hints(self, address: str) -> Hints:
        pages = [self.page] if self.page and url_key(self.page) != url_key(self.home) else []
        is_another_name = not pages and url_key(address) != url_key(self.home)
        return Hints(pages, [self.feed] if self.feed else [], [url_key(address)] if is_another_name else [])


def locate(probe: Probe, urls: Sequence[str], is_ours: Callable[[str], bool]) -> Plan[Location | Trouble]:
    """Where the first of these addresses that answers leads. `is_ours`: this worker may ask that host."""
    if (feed := first_address(urls[0])) != urls[0]:
        page = yield from probe.page_at(feed)
        if (
            page
            and page.kind == "feed"
            and page.entries
            and all(may_hold(urls[0], key) for key in page.leads.pages)
        ):
            return Location(site_home(urls[0]), page, feed=page.url)
    for named in (url for url in urls[1:] if _is_named_tenant(url, urls[0])):
        if (
            (page := (yield from probe.page_at(urls[0])))
            and page.kind == "feed"
            and _is_an_id(page.leads.home)
        ):
            return Location(site_home(named), page, feed=page.url)  # Looking the name up costs two requests.
    failures: dict[str, FetchFailed] = {}
    for url in urls:
        # Trying http in place of https would defeat the check of the certificate.
        if any(
            url_key(url) == url_key(tried) for tried, why in failures.items() if why.reason == "certificate"
        ):
            continue
        try:
            return (yield from _located(probe, url, (yield from probe.follow(url)), is_ours))
        except FetchFailed as failure:
            failures[url] = failure
    # "No connection" on https says less than what http then answered.
    url = min(failures, key=lambda url: failures[url].reason in ("connection", "proxy"))
    for guess in _feeds_behind_a_wall(url, failures[url]):
        if (page := (yield from probe.page_at(guess))) and page.kind == "feed":
            return (yield from _located(probe, guess, Destination(page, permanent=False), is_ours))
    return Trouble(f"The address {url}", failures[url])


def unless_diverted(found: Location | Trouble, urls: Sequence[str]) -> Location | Trouble:
    """With no posts to compare and no user at hand, another site may be anyone's, such as a hotel's."""
    if isinstance(found, Trouble) or found.landed.kind != "html" or site_of(found.home) in map(site_of, urls):
        return found
    where = f"to {found.home[:200]}; if that is the blog, `blogspider run` it"
    return Trouble(f"The address {urls[0]}", FetchFailed("redirects_away", where))


def first_address(url: str) -> str:
    """On a platform the feed's place is known, and all blogs share one pause, so the home page can wait."""
    is_a_home = url_key(url) == site_of(url) and not _is_an_id(url)
    return next(iter(sure_feeds(url, "")), url) if is_a_home else url


def custom_domain(front: Page) -> str | None:
    """Platforms such as Tistory serve a blog at its custom domain as well, and name that as canonical."""
    canonical = front.meta.canonical
    return (
        canonical
        if canonical and platform_of(host_of(front.url)) and not platform_of(host_of(canonical))
        else None
    )


def _feeds_behind_a_wall(url: str, failure: FetchFailed) -> list[str]:
    if platform_of(host_of(url)):
        return usual_feeds(site_home(url)) if failure.reason in (*WALLS, "robots", "redirect_loop") else []
    return usual_feeds(url) if failure.reason in WALLS and "." not in url_key(url).partition("/")[2] else []


def _is_named_tenant(site: str, feed: str) -> bool:
    """Whether a list gives the name of a blog whose feed has only its id."""
    is_a_home = url_key(site) == site_of(site) != host_of(site)
    return is_a_home and host_of(site) == host_of(feed) and _is_an_id(feed) and not _is_an_id(site)


def _is_an_id(home: str) -> bool:
    platform = platform_of(host_of(home))
    return bool(platform and platform.tenant_id and f"/{platform.tenant_id}" in home)


def _located(
    probe: Probe, url: str, destination: Destination, is_ours: Callable[[str], bool]
) -> Plan[Location]:
    page = destination.page
    home = page.leads.home
    if page.kind == "feed" and is_feed_of(page.url, home):
        if _is_an_id(home) and (front := (yield from probe.page_at(home))):
            return Location(
                front.leads.home if may_hold(home, url_key(front.url)) else home, page, feed=page.url
            )
        # Entries on another site too: the feed has moved with its blog, or it only speaks of that one.
        other = next((url for key, url in page.leads.pages.items() if not may_hold(home, key)), None)
        if other and not (yield from probe.page_at(home)) and is_ours(other):
            front = yield from probe.page_at(site_home(other))
            if front and site_of(front.url) != site_of(home):
                return Location(front.leads.home, page)
        return Location(home, page, feed=page.url)
    if page.kind not in ("feed", "html"):
        return Location(home, page)
    home = yield from _confirmed_home(probe, page, is_ours)
    if page.kind == "feed":
        # Anyone can write a feed that names another's blog as its own, so only the blog's site counts.
        return Location(home, page, feed=page.url if is_feed_of(page.url, home) else None)
    inside = page.url if within(url_key(page.url), url_key(home)) else None
    return Location(home, page, inside, moved=destination.permanent and site_of(url) != site_of(home))


def _confirmed_home(probe: Probe, page: Page, is_ours: Callable[[str], bool]) -> Plan[str]:
    home = page.leads.home
    if url_key(home) == url_key(page.url):
        return (yield from _preferred_home(probe, page))
    if not is_ours(home):
        return home
    # A feed may still name its blog's former domain, or lie on a host that has no blog itself.
    others = [page.url, *list(page.leads.pages.values())[:1]] if page.kind == "feed" else []
    candidates = {site_of(home): home}
    for root in filter(None, map(may_discover, others)):
        candidates.setdefault(site_of(root), root)
    for candidate in candidates.values():
        if front := (yield from probe.page_at(candidate)):
            key, landed = url_key(candidate), url_key(front.url)
            if landed != key and within(landed, key):
                return candidate
            return (yield from _preferred_home(probe, front))
    return candidates.get(site_of(page.url), home)


def _preferred_home(probe: Probe, front: Page) -> Plan[str]:
    own = (yield from probe.page_at(canonical)) if (canonical := custom_domain(front)) else None
    return (own or front).leads.home
