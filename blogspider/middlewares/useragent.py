"""Tells a site's owner whom to turn to."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import useragent

from blogspider.contact import with_contact


class UserAgentMiddleware(useragent.UserAgentMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.user_agent = middleware.user_agent and with_contact(middleware.user_agent)
        return middleware
