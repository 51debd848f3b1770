"""Running a spider to its end, for the command line and for `scrapy crawl`."""

import os
import signal
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings
from scrapy.utils.project import ENVVAR, get_project_settings

from blogspider.errors import BadInput, BlogspiderError
from blogspider.extensions.services import Services

S = TypeVar("S", bound=Spider)


def launch(spider: type[S], overrides: Mapping[str, Any], **arguments: Any) -> S:
    settings = _settings()
    settings.setdict({name: value for name, value in overrides.items() if value is not None}, "cmdline")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider)
    crawling = process.crawl(crawler, **arguments)
    with _interruptible():
        process.start()
    if crawling.done() and not crawling.cancelled() and (error := crawling.exception()):
        raise BlogspiderError(f"The crawl could not start: {error!r}")
    check(crawler)
    return cast(S, crawler.spider)


def check(crawler: Crawler) -> None:
    """Raise what ended the crawl, unless it finished or reached a CLOSESPIDER_* limit."""
    if crawler.spider is None or not hasattr(crawler.spider, "crawler"):
        raise BlogspiderError("The crawl could not start; the cause is above.")
    if error := Services.of(crawler).error:
        raise error
    reason = crawler.stats.get_value("finish_reason", "shutdown")
    if reason == "shutdown":
        raise KeyboardInterrupt
    if not getattr(crawler.spider, "completed", True) and not reason.startswith("closespider_"):
        raise BlogspiderError(f"The crawl stopped early ({reason}). The same command continues it.")


def _settings() -> Settings:
    """Ours, under the module that SCRAPY_SETTINGS_MODULE names or a scrapy.cfg that builds on ours."""
    settings, is_named = Settings(), bool(os.environ.get(ENVVAR))
    settings.setmodule("blogspider.settings", "project")
    try:
        theirs = get_project_settings()
    except ImportError as error:
        raise BadInput(
            f"The Scrapy settings in {os.environ.get(ENVVAR)} cannot be loaded: {error}."
        ) from None
    if is_named or theirs["SCHEDULER"] == settings["SCHEDULER"]:
        settings.update(theirs)
    else:  # Some other project's, whose folder we happen to be in.
        os.environ.pop(ENVVAR, None)
    return settings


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
