"""The spider of `blogspider reindex`. It reads the repository in place of the web."""

from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Response

from blogspider import signals
from blogspider.crawl.commit import CommitItem, Receipt
from blogspider.crawl.exclusions import Exclusions
from blogspider.extensions.services import Services
from blogspider.index import blogs
from blogspider.index.store import Store
from blogspider.items import Item
from blogspider.model.urls import host_of
from blogspider.rebuild.rebuilding import rebuild_blog
from blogspider.rebuild.survey import Survey
from blogspider.terminal import say

HOSTS_AT_ONCE = 16


class ArchiveSpider(Spider):
    """It has no name, since it needs the locks that `blogspider reindex` holds."""

    custom_settings = {  # noqa: RUF012 (Scrapy's own declaration)
        "SCHEDULER": "scrapy.core.scheduler.Scheduler",
        "DOWNLOAD_HANDLERS": {"data": "scrapy.core.downloader.handlers.datauri.DataURIDownloadHandler"},
        "DOWNLOADER_MIDDLEWARES": {},
        "DOWNLOADER_MIDDLEWARES_BASE": {},
        "DOWNLOAD_DELAY": 0,
        "CONCURRENT_REQUESTS": 1,
        "SCRAPER_SLOT_MAX_ACTIVE_SIZE": HOSTS_AT_ONCE
        * 1024,  # Scrapy counts an empty response as 1,024 bytes.
    }

    def __init__(self, survey: Survey, staging: Store, folder: Path) -> None:
        super().__init__("archive")
        self.receipts: dict[str, Receipt] = {}  # By blog key.
        self._survey = survey
        self._staging = staging
        self._folder = folder

    async def start(self) -> AsyncIterator[Request]:
        self._services = Services.of(self.crawler)
        exclusions = Exclusions(removals=self._survey.removals)
        self._storage = self._services.use_staging(self._staging, self._folder, exclusions)
        self.crawler.signals.connect(self._on_committed, signals.committed)
        for state in self._survey.states_without_pages():
            self._storage.indices.add(blogs.saving(state), blogs.emptying(state.key))
        by_host = defaultdict(list)
        for key in sorted(
            self._survey.blog_keys, key=len, reverse=True
        ):  # An inner blog claims its pages first.
            by_host[host_of(key)].append(key)
        for keys in by_host.values():
            yield Request("data:,", self.parse_host, cb_kwargs={"keys": keys}, dont_filter=True)

    async def parse_host(self, response: Response, keys: list[str]) -> AsyncIterator[Item | CommitItem]:
        with self._services.ending_the_crawl_on_error():
            for key in keys:
                items, closing = await rebuild_blog(key, self._survey, self._storage, self._services.pool)
                for item in items:
                    yield item
                yield closing

    def _on_committed(self, item: CommitItem, receipt: Receipt) -> None:
        self.receipts[item.task_id] = receipt
        if len(self.receipts) % 100 == 0:
            say(f"Rebuilding: {len(self.receipts):,}/{len(self._survey.blog_keys):,} blogs")
