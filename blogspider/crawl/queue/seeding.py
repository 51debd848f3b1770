"""The tasks that seeds, lists and known blogs call for."""

from collections.abc import Sequence

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.locating.locate import first_address
from blogspider.crawl.pages.stored_page import get_pages
from blogspider.crawl.plans import Download, Plan, compute
from blogspider.errors import BadInput
from blogspider.index.blogs import read_blogs, scan_blogs
from blogspider.index.store import Store
from blogspider.model import addresses
from blogspider.model.blog_state import BlogState, KnownBlog
from blogspider.model.records import Fetched
from blogspider.model.urls import host_of, origin_of, site_of, url_key
from blogspider.seeds import Seeds, seeds_in_text
from blogspider.workers import BLOG_SECONDS


def opening_of(task: Task) -> Download:
    """The request that opens its next turn."""
    job = task.job
    return task.opening or Download(
        first_address(job.url), follow="discoverable" if job.depth else "anywhere"
    )


def jobs_for(seeds: Seeds, template: Job) -> list[Job]:
    def job(place: int, url: str) -> Job:
        plain = ["http://" + url.removeprefix("https://")] if url in seeds.schemeless else []
        fallbacks = plain + ([seeds.sites[url]] if url in seeds.sites else [])
        typed = [] if url in seeds.from_the_web else [url, *fallbacks]
        votes = len(seeds.urls) - place if template.depth else 0  # Linked sites come best first.
        given = [*filter(None, map(addresses.endpoint, typed))]
        return replace(template, url=url, fallbacks=fallbacks, given=given, votes=votes)

    return [job(place, url) for place, url in enumerate(seeds.urls)]


def seeds_in_answer(answer: Fetched) -> Seeds:
    """Of a list that was fetched. Raises BadInput if it is none."""
    seeds = seeds_in_text(html_to_unicode(answer.headers.get("content-type"), answer.body)[1], answer.url)
    seeds.from_the_web = set(seeds.urls)
    return seeds


def jobs_in_list(answer: Fetched, job: Job) -> Plan[list[Job]]:
    seeds = yield from compute(BLOG_SECONDS, _seeds_if_a_list, answer)
    return jobs_for(seeds, replace(job, is_from_a_list=True))


def task_for(known: KnownBlog, mode: Mode, since: str, max_posts: int | None = None) -> Task:
    state, is_read = known.state, bool(known.state.page_count or known.contents.post_count)
    job = Job(
        url=state.url,
        mode=Mode.FIRST_PASS if state.shallow and not is_read else mode,
        since=since,
        fallbacks=state.fallbacks,
        is_seed=state.depth == 0,
        max_posts=max_posts or state.max_posts,
    )
    task = replace(
        Task.of(job),
        private=state.private,
        posts=known.contents.post_count,
        generator=known.contents.generator,
        requests_left=2,
    )
    first = state.url if state.page_count else known.contents.feed_url or state.url  # If it was imported.
    turn = int(not state.shallow)  # A blog that is followed by its feed alone takes no place in depth.
    return replace(task, home=state.url, opening=Download(first), turn=turn) if is_read else task


def tasks_for_seeds(store: Store, jobs: Sequence[Job]) -> list[Task]:
    """A job at a known blog goes straight there. A host once crawled as public may not be private now."""
    known = read_blogs(store, (url_key(job.url) for job in jobs))
    sites = {site_of(url) for job in jobs if job.given for url in (job.url, *job.fallbacks)}
    crawled = {"bool": {"filter": [{"terms": {"site": sorted(sites)}}, {"range": {"page_count": {"gt": 0}}}]}}
    private: dict[str, set[str]] = {}
    for state, _ in scan_blogs(store, crawled):
        private.setdefault(host_of(state.url), set()).update(state.private, state.unverified)

    def may_be_private(endpoint: str) -> bool:
        was_private = endpoint in private.get(host_of(endpoint), [endpoint])
        return was_private or addresses.is_plainly_private(endpoint.rpartition(":")[0])

    def task(job: Job) -> tuple[Task, BlogState | None]:
        task = Task.of(replace(job, given=list(filter(may_be_private, job.given))))
        if not (blog := known.get(task.id)) or not blog.state.page_count:
            return task, None
        state, posts = blog.state, blog.contents.post_count
        task = replace(task, private=state.private, posts=posts, generator=blog.contents.generator)
        if origin_of(job.url) != origin_of(state.url):
            return task, None
        turn = int(not state.partly_read or posts > 0)
        return replace(task, home=state.url, opening=Download(state.url), turn=turn), state

    return opening_at_sources(store, list(map(task, jobs)))


def opening_at_sources(store: Store, tasks: Sequence[tuple[Task, BlogState | None]]) -> list[Task]:
    """Have each task at a known blog open with a conditional request for its feed."""
    keys = {task.id: (s.key, s.sources[0] if s.sources else s.key) for task, s in tasks if s and task.home}
    pages = get_pages(store, list(keys.values()), "kind", "etag", "last_modified", "downloaded_at")
    sources = {id: pages[key] for id, key in keys.items() if key in pages}
    return [
        replace(task, opening=Download(page.url, page.validators(task.job.since)))
        if (page := sources.get(task.id))
        else task
        for task, _ in tasks
    ]


def _seeds_if_a_list(answer: Fetched) -> Seeds:
    try:
        return seeds_in_answer(answer)
    except BadInput:
        return Seeds()
