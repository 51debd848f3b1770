"""What the spiders of `reindex` and `import` share. They read blogs from disk, and have no names."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Sequence

from scrapy import Request, Spider
from scrapy.http import Response

from blogspider import signals
from blogspider.crawl.commit import CommitItem, Receipt
from blogspider.crawl.storage import Storage
from blogspider.extensions.services import Services
from blogspider.items import Item
from blogspider.model.urls import host_of
from blogspider.terminal import say

BYTES_A_HOST = 1024  # What Scrapy counts for an empty response while its callback runs.
REPORT_EVERY_SECONDS = 10


class OfflineSpider(Spider):
    """Each host gets an empty request, so that its items come from a callback, as any spider's do."""

    custom_settings = {  # noqa: RUF012 (Scrapy's own declaration)
        "SCHEDULER": "scrapy.core.scheduler.Scheduler",
        "DOWNLOAD_HANDLERS": {"data": "scrapy.core.downloader.handlers.datauri.DataURIDownloadHandler"},
        "DOWNLOADER_MIDDLEWARES": {},
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 1,
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 16 * BYTES_A_HOST,
    }

    def __init__(self, activity: str, blog_keys: Collection[str]) -> None:
        super().__init__(activity)
        self.receipts: dict[str, Receipt] = {}  # By blog key.
        self._keys = blog_keys
        self._reported = time.monotonic()

    async def open_storage(self) -> Storage:
        raise NotImplementedError

    async def items_of(self, blog_key: str) -> Sequence[Item | CommitItem]:
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Request]:
        self.services = Services.of(self.crawler)
        self.crawler.signals.connect(self._on_committed, signals.committed)
        with self.services.ending_the_crawl_on_error():
            self.storage, by_host = await self.open_storage(), defaultdict(list)
            for key in sorted(self._keys, key=len, reverse=True):  # An inner blog claims its pages first.
                by_host[host_of(key)].append(key)
            for keys in by_host.values():
                yield Request("data:,", self.parse_host, cb_kwargs={"keys": keys}, dont_filter=True)

    async def parse_host(self, response: Response, keys: list[str]) -> AsyncIterator[Item | CommitItem]:
        with self.services.ending_the_crawl_on_error():
            for key in keys:
                for item in await self.items_of(key):
                    yield item

    def _on_committed(self, item: CommitItem, receipt: Receipt) -> None:
        self.receipts[item.task_id] = receipt
        if time.monotonic() - self._reported > REPORT_EVERY_SECONDS:
            self._reported = time.monotonic()
            say(f"{self.name.capitalize()}: {len(self.receipts):,}/{len(self._keys):,} blogs")
