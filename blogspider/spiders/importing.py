"""The spiders of `blogspider import`. They have no names, since that command reads the file first."""

import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path
from typing import Any

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from blogspider import signals
from blogspider.crawl.commit import CommitItem, Receipt
from blogspider.crawl.limits import Share
from blogspider.crawl.locks import crawl_lease
from blogspider.extensions.services import Services
from blogspider.items import Item
from blogspider.model.urls import host_of
from blogspider.responses import as_failure
from blogspider.sharing.batch import Batch
from blogspider.sharing.merging import merge_blog
from blogspider.spiders.archive import ArchiveSpider
from blogspider.terminal import say
from blogspider.workers import WorkerFailed

HOSTS_AT_ONCE = 128  # Most blogs are small, and each waits for the engine to take its posts.
REPORT_EVERY_SECONDS = 10


class DownloadSpider(Spider):
    """Saves the one file that the user has named."""

    custom_settings = {  # noqa: RUF012 (Scrapy's own declaration)
        "HTTPERROR_ALLOW_ALL": True,
        "ROBOTSTXT_OBEY": False,
        "DOWNLOAD_TIMEOUT": 1800,
        "DOWNLOAD_MAXSIZE": 500_000_000,
    }

    def __init__(self, url: str, path: Path) -> None:
        super().__init__("download")
        self.problem: str | None = "could not be saved"
        self._url = url
        self._path = path

    async def start(self) -> AsyncIterator[Request]:
        yield Request(self._url, errback=self.parse_failure, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        self._path.write_bytes(response.body)
        self.problem = None if response.status == 200 else f"answers with HTTP {response.status}"

    def parse_failure(self, failure: Failure) -> None:
        self.problem = str(as_failure(failure.value or Exception()))


class ImportSpider(Spider):
    """Reads a batch in place of the web."""

    custom_settings = ArchiveSpider.custom_settings | {"SCRAPER_SLOT_MAX_ACTIVE_SIZE": HOSTS_AT_ONCE * 1024}

    def __init__(self, batch: Batch) -> None:
        super().__init__("import")
        self.left_out: Counter[str] = Counter()  # Posts, by the reason.
        self.failures = dict.fromkeys(batch.blogs, "Its items did not reach the index.")  # Until they have.
        self._batch = batch
        self._reported = time.monotonic()

    async def start(self) -> AsyncIterator[Request]:
        self._services = Services.of(self.crawler)
        self.crawler.signals.connect(self._on_committed, signals.committed)
        with self._services.ending_the_crawl_on_error():
            # A crawl holds a blog's pages in memory, and would not see those that are added meanwhile.
            self._storage = await self._services.storage(partial(crawl_lease, share=Share()))
            by_host = defaultdict(list)
            for key in sorted(self._batch.blogs, key=len, reverse=True):  # An inner blog goes first.
                by_host[host_of(key)].append(key)
            for keys in by_host.values():
                yield Request("data:,", self.parse_host, cb_kwargs={"keys": keys}, dont_filter=True)

    async def parse_host(self, response: Response, keys: list[str]) -> AsyncIterator[Item | CommitItem]:
        services, batch = self._services, self._batch
        with services.ending_the_crawl_on_error():
            for key in keys:
                try:
                    items = await merge_blog(
                        batch.blog(key), self._storage, services.pool, self.left_out, follow=batch.is_pack
                    )
                except WorkerFailed as error:
                    self.failures[key] = str(error).splitlines()[-1][:200]
                    continue
                if not items:
                    del self.failures[key]
                for item in items:
                    yield item

    def _on_committed(self, item: CommitItem, receipt: Receipt) -> None:
        if receipt.failure:
            self.failures[item.task_id] = receipt.failure
        else:
            del self.failures[item.task_id]
        if time.monotonic() - self._reported > REPORT_EVERY_SECONDS:
            self._reported, blogs = time.monotonic(), len(self._batch.blogs)
            say(f"Importing: {blogs - len(self.failures):,}/{blogs:,} blogs")
