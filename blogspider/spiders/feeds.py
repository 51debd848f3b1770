"""scrapy crawl feeds [-a all=true] [-a worker=I/N]"""

from typing import Any

from blogspider.config import Config
from blogspider.crawl import report
from blogspider.crawl.refresh import Refresh
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.spiders.base import SessionSpider
from blogspider.terminal import counted, printable

ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class FeedsSpider(SessionSpider):
    name = "feeds"

    def __init__(self, all: str | bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._all = str(all).lower()
        self._refresh: Refresh | None = None

    def open(self, config: Config) -> Store:
        if self._all not in ANSWERS:
            raise BadInput(f"all must be true or false, not {self._all}.")
        return open_store(config, write=False)

    async def work(self) -> None:
        self._refresh = Refresh(self.session, ANSWERS[self._all])
        await self._refresh.work()

    def blogs_done(self) -> tuple[int, int]:
        return (len(self._refresh.outcomes), self._refresh.total) if self._refresh else (0, 0)

    def summary(self) -> list[str]:
        assert self._refresh
        outcomes, stats = self._refresh.outcomes, self.crawler.stats
        if not outcomes:
            return ["No blog is due. `blogspider refresh --all` checks them all."]
        new, edited, gone = (stats.get_value(f"blogspider/posts/{n}", 0) for n in ("new", "edited", "gone"))
        changes = f"{counted(new, 'new post')}, {edited:,} edited, {gone:,} gone"
        head = f"Checked {counted(len(outcomes), 'blog')}: {changes}."
        return [printable(line) for line in [head, *report.details(stats, outcomes, self.session.limits)]]
