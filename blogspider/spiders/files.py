"""Fetches the files that a command was given by address, such as lists of blogs. It stores nothing."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from blogspider.model.answers import failure_in
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.responses import as_failure, as_fetched


class FilesSpider(Spider):
    custom_settings = {"HTTPERROR_ALLOW_ALL": True, "DOWNLOAD_TIMEOUT": 120}  # noqa: RUF012

    def __init__(self, urls: Sequence[str]) -> None:
        super().__init__("files")
        self.answers: dict[str, Fetched | FetchFailed] = dict.fromkeys(urls, FetchFailed("filtered"))

    async def start(self) -> AsyncIterator[Request]:
        for url in self.answers:
            yield Request(url, errback=self.parse_failure, cb_kwargs={"url": url}, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        answer = as_fetched(response)
        failure = failure_in(answer, conditional=False) or FetchFailed("not_found", f"HTTP {answer.status}")
        self.answers[kwargs["url"]] = answer if answer.status == 200 else failure

    def parse_failure(self, failure: Failure) -> None:
        url = failure.request.cb_kwargs["url"]  # type: ignore[attr-defined]
        self.answers[url] = as_failure(failure.value or Exception())
