"""Downloader middlewares. They hold for every spider, and for `scrapy shell` and `scrapy fetch`."""

from scrapy.exceptions import IgnoreRequest

from blogspider.model.problems import FetchFailed


class Refused(FetchFailed, IgnoreRequest):
    """We chose not to send the request."""
