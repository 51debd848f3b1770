"""Running a spider to its end, for the command line and for `scrapy crawl`."""

import signal
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from blogspider.core.errors import BlogspiderError
from blogspider.spiders.base import SessionSpider

S = TypeVar("S", bound=SessionSpider)


def launch(spider: type[S], overrides: Mapping[str, Any], **arguments: Any) -> S:
    settings = Settings()
    settings.setmodule("blogspider.settings", "project")
    settings.setdict({name: value for name, value in overrides.items() if value is not None}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider)
    process.crawl(crawler, **arguments)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        process.start()
    finally:
        for number, handler in handlers.items():  # Scrapy leaves its own in place.
            signal.signal(number, handler)
    check(crawler)
    return cast(S, crawler.spider)


def check(crawler: Crawler) -> None:
    """Raise what ended the crawl, unless it finished or reached a CLOSESPIDER_* limit."""
    spider = crawler.spider
    if not isinstance(spider, SessionSpider):
        raise BlogspiderError("The crawl could not start; the cause is above.")
    if spider.error:
        raise spider.error
    reason = crawler.stats.get_value("finish_reason", "shutdown")
    if reason == "shutdown":
        raise KeyboardInterrupt
    if not spider.completed and not reason.startswith("closespider_"):
        raise BlogspiderError(f"The crawl stopped early ({reason}). The same command continues it.")
