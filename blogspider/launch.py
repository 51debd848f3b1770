"""Running a spider to its end, for the command line and for `scrapy crawl`."""

import signal
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from blogspider.errors import BlogspiderError
from blogspider.spiders.base import SessionSpider

S = TypeVar("S", bound=SessionSpider)


def launch(spider: type[S], overrides: Mapping[str, Any], **arguments: Any) -> S:
    settings = Settings()
    settings.setmodule("blogspider.settings", "project")
    settings.setdict({name: value for name, value in overrides.items() if value is not None}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider)
    process.crawl(crawler, **arguments)
    with _interruptible():
        process.start()
    check(crawler)
    return cast(S, crawler.spider)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Scrapy leaves its signal handlers in place, and they swallow a Ctrl-C that comes as the crawl ends."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    heard, teller = socket.socketpair()
    with heard, teller:
        heard.setblocking(False)
        teller.setblocking(False)
        signal.set_wakeup_fd(teller.fileno())
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            signal.set_wakeup_fd(-1)
        with suppress(BlockingIOError):
            if set(heard.recv(64)) & handlers.keys():
                raise KeyboardInterrupt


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
