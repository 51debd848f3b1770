"""For `scrapy crawl -O FILE`."""

from typing import Any

from scrapy.exporters import CsvItemExporter


class SpreadsheetSafeExporter(CsvItemExporter):
    """Keeps a spreadsheet from running a crawled title as a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        cell = super().serialize_field(field, name, value)
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return "'" + cell if is_formula else cell
