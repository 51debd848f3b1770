"""The item pipeline: posts, links and blogs go into the indices in bulk, and only where they changed."""

from functools import partial
from typing import Self, cast

from scrapy.crawler import Crawler

from blogspider.crawl.session import Session
from blogspider.errors import BlogspiderError
from blogspider.index import bulk
from blogspider.index.documents import link_id, post_id
from blogspider.index.store import Store
from blogspider.items import BlogItem, LinksItem, PostItem
from blogspider.model.records import Json
from blogspider.spiders.base import SessionSpider

Digests = dict[tuple[str, str], str]  # By index and id.


class IndexPipeline:
    def __init__(self, spider: SessionSpider) -> None:
        self._spider = spider
        self._unconfirmed: dict[str, Digests] = {}  # By blog: what is indexed and has not come by again.
        self._written: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(SessionSpider, crawler.spider))

    async def process_item(self, item: Json) -> Json:
        session = self._spider.session
        try:
            if isinstance(item, PostItem):
                await self._put(session, "posts", post_id(item), item)
            elif isinstance(item, LinksItem):
                for link in item["links"]:
                    await self._put(session, "links", link_id(link), link)
            elif isinstance(item, BlogItem):
                await self._close_blog(session, item)
        except BlogspiderError as error:
            session.writer.fail(error)  # Scrapy would log it and carry on without the item.
        return item

    async def close_spider(self) -> None:
        """A crawl that is stopped early still has the blogs in hand to send."""
        await self._spider.wind_down()

    async def _put(self, session: Session, index: str, id: str, document: Json) -> None:
        before = (await self._indexed(session, document["blog"])).pop((index, id), None)
        if before != document["digest"]:
            session.count(f"{index}/{'new' if before is None else 'edited'}")
            await session.writer.add(bulk.put(index, id, document))

    async def _close_blog(self, session: Session, blog: BlogItem) -> None:
        key = blog["key"]
        for index, id in await self._indexed(session, key):
            session.count(f"{index}/gone")
            await session.writer.add(bulk.delete(index, id))
        del self._unconfirmed[key]
        # Last, because its revision tells the rank jobs that the posts are there.
        await session.writer.commit(bulk.patch("blogs", bulk.doc_id(key), blog, create=True))

    async def _indexed(self, session: Session, blog_key: str) -> Digests:
        if blog_key not in self._unconfirmed:
            if blog_key in self._written:
                await session.ask(lambda: session.store.refresh("posts", "links"))
            self._written.add(blog_key)
            self._unconfirmed[blog_key] = await session.ask(partial(_digests, session.store, blog_key))
        return self._unconfirmed[blog_key]


def _digests(store: Store, blog_key: str) -> Digests:
    return {
        (index, hit["_id"]): hit["fields"]["digest"][0]
        for index in ("posts", "links")
        for hit in store.scan(index, {"term": {"blog": blog_key}}, [], docvalue_fields=["digest"])
    }
