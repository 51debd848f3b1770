"""The visits that seeds, lists and known blogs call for."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from blogspider.crawl.pages.stored_page import get_pages
from blogspider.crawl.queue.visit import Visit
from blogspider.crawl.steps import Step
from blogspider.errors import BadInput
from blogspider.index.blogs import read_blogs, scan_blogs
from blogspider.index.store import Store
from blogspider.model import addresses
from blogspider.model.blog_state import BlogState
from blogspider.model.records import Fetched
from blogspider.model.urls import host_of, origin_of, site_of, url_key
from blogspider.seeds import Seeds, seeds_in_text
from blogspider.workers import BLOG_SECONDS, ProcessPool


def visits_for(seeds: Seeds, template: Visit) -> list[Visit]:
    def visit(place: int, url: str) -> Visit:
        plain = ["http://" + url.removeprefix("https://")] if url in seeds.schemeless else []
        fallbacks = plain + ([seeds.sites[url]] if url in seeds.sites else [])
        given = (
            [] if url in seeds.from_the_web else [*filter(None, map(addresses.endpoint, [url, *fallbacks]))]
        )
        votes = len(seeds.urls) - place if template.depth else 0  # Linked sites come best first.
        return replace(template, url=url, id="", fallbacks=fallbacks, given=given, private=[], votes=votes)

    return [visit(place, url) for place, url in enumerate(seeds.urls)]


def seeds_in_answer(answer: Fetched) -> Seeds:
    """Of a list that was fetched. Raises BadInput if it is none."""
    seeds = seeds_in_text(html_to_unicode(answer.headers.get("content-type"), answer.body)[1], answer.url)
    seeds.from_the_web = set(seeds.urls)
    return seeds


async def visits_for_list(workers: ProcessPool, answer: Fetched, visit: Visit) -> list[Visit]:
    if visit.is_from_a_list:  # A list of lists would have no end.
        return []
    try:
        seeds = await workers.call(BLOG_SECONDS, seeds_in_answer, answer)
    except BadInput:
        return []
    return visits_for(seeds, replace(visit, is_from_a_list=True, seconds=0, sitemaps=None))


def visit_to(state: BlogState) -> Visit:
    """To a blog that is known."""
    has_pages = state.page_count > 0
    return Visit(
        url=state.url,
        fallbacks=state.fallbacks,
        home=state.url if has_pages else None,
        first=Step(state.url) if has_pages else None,
        turn=int(has_pages),
        is_seed=state.depth == 0,
        shallow=state.shallow,
        max_posts=state.max_posts,
        private=list(state.private),
    )


def recall_known(store: Store, visits: Sequence[Visit]) -> None:
    """Send each visit to a known blog straight there. A site that was public cannot turn private."""
    known = read_blogs(store, (url_key(visit.url) for visit in visits))
    sites = {site_of(url) for visit in visits if visit.given for url in (visit.url, *visit.fallbacks)}
    crawled = {"bool": {"filter": [{"terms": {"site": sorted(sites)}}, {"range": {"page_count": {"gt": 0}}}]}}
    private: dict[str, set[str]] = {}
    for state, _ in scan_blogs(store, crawled):
        private.setdefault(host_of(state.url), set()).update(state.private, state.unverified)
    states = []
    for visit in visits:
        visit.given = [
            endpoint
            for endpoint in visit.given
            if endpoint in private.get(host_of(endpoint), [endpoint])
            or addresses.is_plainly_private(endpoint.rpartition(":")[0])
        ]
        if (blog := known.get(url_key(visit.url))) and blog.state.page_count:
            visit.private, visit.posts = list(blog.state.private), blog.contents.post_count
            if origin_of(visit.url) == origin_of(blog.state.url):
                visit.home, visit.first = blog.state.url, Step(blog.state.url)
                visit.turn = int(not blog.state.partly_read or blog.contents.post_count > 0)
                states.append((visit, blog.state))
    start_at_sources(store, states)


def start_at_sources(store: Store, visits: Iterable[tuple[Visit, BlogState]]) -> None:
    """Have each visit open with a conditional request for its blog's feed."""
    firsts = [
        (visit, (state.key, state.sources[0] if state.sources else state.key)) for visit, state in visits
    ]
    stored = get_pages(store, [key for visit, key in firsts if visit.home])
    for visit, key in firsts:
        if key in stored:
            visit.first = Step(stored[key].url, stored[key].validators())
