"""The spider of `blogspider reindex`. It reads the repository in place of the web."""

from pathlib import Path

from blogspider.crawl.commit import CommitItem
from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.storage import Storage
from blogspider.index import blogs
from blogspider.index.store import Store
from blogspider.items import Item
from blogspider.rebuild.rebuilding import rebuild_blog
from blogspider.rebuild.survey import Survey
from blogspider.spiders.offline import OfflineSpider


class ArchiveSpider(OfflineSpider):
    def __init__(self, survey: Survey, staging: Store, folder: Path) -> None:
        super().__init__("rebuilding", survey.blog_keys)
        self._survey, self._staging, self._folder = survey, staging, folder

    async def open_storage(self) -> Storage:
        storage = self.services.use_staging(
            self._staging, self._folder, Exclusions(removals=self._survey.removals)
        )
        for state in self._survey.states_without_pages():
            storage.indices.add(blogs.saving(state), blogs.emptying(state.key))
        return storage

    async def items_of(self, blog_key: str) -> list[Item | CommitItem]:
        items, closing = await rebuild_blog(blog_key, self._survey, self.storage, self.services.pool)
        return [*items, closing]
