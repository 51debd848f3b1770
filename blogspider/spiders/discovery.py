"""The spiders of `blogspider discover`. They have no names, since that command decides what they do."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from msgspec.structs import replace
from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from blogspider.crawl.seed_visits import seeds_in_answer
from blogspider.crawl.visit import Visit
from blogspider.errors import BadInput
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
            self.problems.append(f"The list {url} {failure}.")
            return
        try:
            self.lists[url] = seeds_in_answer(answer)
        except BadInput as error:
            self.problems.append(str(error))

    def parse_failure(self, failure: Failure) -> None:
        url = failure.request.cb_kwargs["url"]  # type: ignore[attr-defined]
        self.problems.append(f"The list {url} {as_failure(failure.value or Exception())}.")


class DiscoverySpider(BlogsSpider):
    """Takes the first pass over its seeds or, having read them in depth, over the sites they link to."""

    name = None  # type: ignore[assignment]

    def __init__(self, *, in_depth: bool, **kwargs: Any) -> None:
        self.name = "discovery"
        super().__init__(**kwargs)
        self._in_depth = in_depth

    def run_name(self) -> None:
        """The blogs' own states tell the next run where to go on."""

    def seed_visit(self, visit: Visit) -> Visit:
        return replace(visit, shallow=not self._in_depth)

    def linked_visit(self, visit: Visit) -> Visit:
        return replace(visit, shallow=True)

    def summary(self) -> list[str]:
        first_passes = self.outcomes(linked=self._in_depth)
        found = [outcome.posts for outcome in first_passes if outcome.kind == "blog"]
        sites = counted(len(first_passes), "linked site" if self._in_depth else "listed site")
        lines = [f"Found {counted(len(found), 'blog')} with {counted(sum(found), 'post')} among {sites}."]
        if self._in_depth:
            read = [outcome.posts for outcome in self.outcomes(linked=False) if outcome.kind == "blog"]
            lines.insert(0, f"Read {counted(len(read), 'blog')} in depth: {counted(sum(read), 'post')}.")
        return lines if first_passes or not self._in_depth else lines[:1]
