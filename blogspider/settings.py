"""Scrapy's settings. Override any of them with `scrapy crawl blogs -s NAME=VALUE`."""

from blogspider import __version__

BOT_NAME = "blogspider"
SPIDER_MODULES = ["blogspider.spiders"]
COMMANDS_MODULE = "blogspider.commands"
TWISTED_REACTOR_ENABLED = False  # Plain asyncio, which `refresh --watch` can start again and again.

USER_AGENT = f"blogspider/{__version__} (self-hosted blog search; obeys robots.txt)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "blogspider"
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 128
CONCURRENT_REQUESTS_PER_DOMAIN = 4  # With a delay, a host gets one request at a time.
RETRY_TIMES = 3

DOWNLOAD_TIMEOUT = 20
DOWNLOAD_MAXSIZE = 16 * 1024 * 1024
URLLENGTH_LIMIT = 2083
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(["http", "https"], "blogspider.fetch.handler.GuardedHandler"),
    **dict.fromkeys(["data", "file", "ftp", "s3"]),
}

# robots.txt, redirects and retries are in blogspider.fetch, which does what Scrapy's versions leave out.
DOWNLOADER_MIDDLEWARES_BASE = {
    "blogspider.middlewares.RouteMiddleware": 50,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
ITEM_PIPELINES = {"blogspider.pipelines.IndexPipeline": 900}
EXTENSIONS = {
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "WARNING"  # INFO adds a line for every address that was refused or failed.

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "blogspider.exporters.SpreadsheetSafeExporter"}
