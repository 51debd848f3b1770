"""The spider of `blogspider import`. It reads a file's posts in place of the web."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from blogspider.crawl.commit import CommitItem
from blogspider.crawl.limits import Share
from blogspider.crawl.locks import crawl_lease
from blogspider.crawl.storage import Storage
from blogspider.items import Item
from blogspider.sharing.batch import Batch
from blogspider.sharing.merging import merge_blog
from blogspider.spiders.offline import BYTES_A_HOST, OfflineSpider
from blogspider.workers import WorkerFailed


class ImportSpider(OfflineSpider):
    # Most blogs are small, and each waits for the engine to take its posts.
    custom_settings = OfflineSpider.custom_settings | {"SCRAPER_SLOT_MAX_ACTIVE_SIZE": 128 * BYTES_A_HOST}

    def __init__(self, batch: Batch) -> None:
        super().__init__("importing", batch.blogs)
        self.left_out: Counter[str] = Counter()  # Posts, by the reason.
        self._batch = batch
        self._problems: dict[str, str | None] = dict.fromkeys(
            batch.blogs, "Its items did not reach the index."
        )

    @property
    def failures(self) -> dict[str, str]:
        problems = self._problems | {key: receipt.failure for key, receipt in self.receipts.items()}
        return {key: why for key, why in problems.items() if why}

    async def open_storage(self) -> Storage:
        # A crawl holds a blog's pages in memory, and would not see those that are added meanwhile.
        return await self.services.storage(partial(crawl_lease, share=Share()))

    async def items_of(self, blog_key: str) -> Sequence[Item | CommitItem]:
        batch, pool = self._batch, self.services.pool
        try:
            items = await merge_blog(
                batch.blog(blog_key), self.storage, pool, self.left_out, follow=batch.is_pack
            )
        except WorkerFailed as error:
            self._problems[blog_key] = str(error).splitlines()[-1][:200]
            return []
        if not items:
            self._problems[blog_key] = None
        return items
