"""The spiders of `blogspider discover`. They have no names, since that command decides what they do."""

from collections.abc import AsyncIterator, Sequence
from typing import Any, Literal

from msgspec.structs import replace
from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from blogspider.crawl import summary
from blogspider.crawl.job import Job, Mode
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.queue.seeding import seeds_in_answer
from blogspider.errors import BadInput
from blogspider.events import Unread, record
from blogspider.model.answers import failure_in
from blogspider.model.problems import FetchFailed
from blogspider.responses import as_failure, as_fetched
from blogspider.seeds import Seeds
from blogspider.spiders.blogs import BlogsSpider
from blogspider.terminal import counted


class ListsSpider(Spider):
    """Fetches lists of blogs."""

    custom_settings = {"HTTPERROR_ALLOW_ALL": True, "DOWNLOAD_TIMEOUT": 120}  # noqa: RUF012

    def __init__(self, urls: Sequence[str]) -> None:
        super().__init__("lists")
        self.urls = urls
        self.lists: dict[str, Seeds] = {}
        self.problems: list[str] = []

    async def start(self) -> AsyncIterator[Request]:
        for url in self.urls:
            yield Request(url, errback=self.parse_failure, cb_kwargs={"url": url}, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        url, answer = kwargs["url"], as_fetched(response)
        if answer.status != 200:
            failure = failure_in(answer, conditional=False) or FetchFailed(
                "not_found", f"HTTP {answer.status}"
            )
            self._note(url, failure)
            return
        try:
            self.lists[url] = seeds_in_answer(answer)
        except BadInput as error:
            self.problems.append(str(error))
            record(Unread(url, str(error), "not_a_list"))

    def parse_failure(self, failure: Failure) -> None:
        url = failure.request.cb_kwargs["url"]  # type: ignore[attr-defined]
        self._note(url, as_failure(failure.value or Exception()))

    def _note(self, url: str, failure: FetchFailed) -> None:
        self.problems.append(problem := f"The list {url} {failure}.")
        record(Unread(url, problem, failure.reason))


class DiscoverySpider(BlogsSpider):
    """Visits blogs that are not the user's own seeds, and follows no links."""

    name = None  # type: ignore[assignment]

    def __init__(self, *, kind: Literal["listed", "linked", "fitting"], **kwargs: Any) -> None:
        """Fitting blogs are read in depth, and the others get the first pass."""
        self.name, self._kind = "discovery", kind
        super().__init__(depth=0, **kwargs)

    def check_arguments(self, limits: Limits, share: Share) -> None:
        """No tasks are stored: the blogs' own states tell the next run where to go on."""
        super().check_arguments(limits, share)

    def seed_job(self, template: Job) -> Job:
        mode = Mode.FULL if self._kind == "fitting" else Mode.FIRST_PASS
        return replace(template, mode=mode, depth=int(self._kind == "linked"))

    def summary(self) -> list[str]:
        outcomes, stats = self.queue.outcomes(linked=self._kind == "linked"), self.crawler.stats.get_stats()
        posts = [outcome.posts for outcome in outcomes if outcome.kind == "blog"]
        blogs = f"{counted(len(posts), 'blog')} with {counted(sum(posts), 'post')}"
        sites = counted(len(outcomes), f"{self._kind} site")
        head = f"Read in depth: {blogs}." if self._kind == "fitting" else f"Found {blogs} among {sites}."
        # Any directory has dead entries, so they are named only if there is nothing else.
        shown = [] if posts or self._kind == "linked" else outcomes
        return [head, *summary.details(stats, shown, self.run.limits, self.max_posts)]
