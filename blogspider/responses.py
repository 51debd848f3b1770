"""From Scrapy's responses and exceptions to the records that the rest of the crawler takes."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from blogspider.crawl.plans import Download, Reply
from blogspider.extract import read_page
from blogspider.model.answers import failure_in
from blogspider.model.clock import now_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched
from blogspider.model.urls import url_key

CHALLENGE_BYTES = 20_000  # Enough to know one, and little enough to parse on the event loop.


def as_fetched(response: Response) -> Fetched:
    headers = {
        name.decode("latin-1").lower(): b", ".join(dict.fromkeys(values)).decode("latin-1")
        for name, values in response.headers.items()
    }
    return Fetched(response.url, response.status, headers, response.body, now_iso())


def as_failure(error: BaseException) -> FetchFailed:
    if isinstance(error, FetchFailed):
        return FetchFailed(*error.args)  # Without the traceback, which holds on to the request.
    return FetchFailed("filtered" if isinstance(error, IgnoreRequest) else "connection")


def as_reply(result: Response | BaseException | None, download: Download, meta: Mapping[str, Any]) -> Reply:
    learnt = meta.get("sitemaps"), meta.get("private", ())
    if not isinstance(result, Response):
        return Reply(as_failure(result or Exception()), (), *learnt)
    answer = as_fetched(result)
    urls = [*meta.get("redirect_urls", ()), answer.url]
    redirects = tuple(
        Fetched(url, status, {"location": target}, b"", answer.fetched_at)
        for url, target, status in zip(urls, urls[1:], meta.get("redirect_reasons", ()), strict=False)
        if url_key(url) != url_key(target)
    )
    return Reply(failure_of(answer, conditional=bool(download.validators)) or answer, redirects, *learnt)


def failure_of(answer: Fetched, *, conditional: bool) -> FetchFailed | None:
    """Also knows a challenge that only its page gives away."""
    failure = failure_in(answer, conditional=conditional)
    if failure and failure.reason != "bot_challenge" and answer.status in (202, 403, 429, 503):
        page = read_page(replace(answer, status=200, body=answer.body[:CHALLENGE_BYTES]))
        failure = FetchFailed("bot_challenge") if page.problem == "bot_challenge" else failure
    return failure
