"""For `scrapy crawl -O FILE`."""

from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import ItemFilter

from blogspider.crawl.commit import CommitItem
from blogspider.items import BlogItem, LinksItem


class FinishedPosts(ItemFilter):
    """Lets each post through once, as it stands when its blog has been read."""

    def accepts(self, item: Any) -> bool:
        if self.item_classes:
            return super().accepts(item)
        return not isinstance(item, BlogItem | LinksItem | CommitItem) and not ItemAdapter(item).get(
            "provisional"
        )


class SpreadsheetSafeExporter(CsvItemExporter):
    """Keeps a spreadsheet from running a crawled title as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return "'" + cell if is_formula else cell
