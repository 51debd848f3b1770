"""Scrapy's settings. Override any of them with `-s NAME=VALUE`, or in a module of your own.

Our components are in the *_BASE settings, so setting ITEM_PIPELINES and the like adds to them.
"""

from scrapy.settings import default_settings as _scrapy

from blogspider import __version__

BOT_NAME = "blogspider"
SPIDER_MODULES = ["blogspider.spiders"]
COMMANDS_MODULE = "blogspider.commands"
SCHEDULER = "blogspider.scheduler.Scheduler"
TWISTED_REACTOR_ENABLED = False  # Plain asyncio, which `refresh --watch` can start again and again.

USER_AGENT = f"blogspider/{__version__} (self-hosted blog search; obeys robots.txt)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "blogspider"
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 512  # Most of them are waiting out a pause.
CONCURRENT_REQUESTS_PER_DOMAIN = 4  # With a delay, a host gets one request at a time.
REDIRECT_MAX_TIMES = 8
REDIRECT_PRIORITY_ADJUST = 0
RETRY_TIMES = 3
RETRY_PRIORITY_ADJUST = 0
RETRY_EXCEPTIONS = ["blogspider.handler.ConnectionFailed"]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"
COOKIES_ENABLED = False
REFERRER_POLICY = "no-referrer"
METAREFRESH_ENABLED = False  # The extractor reads it, since a post with a refresh may still be a post.

DOWNLOAD_TIMEOUT = 20
DOWNLOAD_MAXSIZE = 16 * 1024 * 1024
URLLENGTH_LIMIT = 2083
DOWNLOAD_HANDLERS_BASE: dict[str, str] = {}  # No file:, data:, ftp: or s3:.
# Scrapy writes its own http handlers into that, so ours are set here. The add-on puts back any that are lost.
DOWNLOAD_HANDLERS = dict.fromkeys(["http", "https"], "blogspider.handler.GuardedHandler")
ADDONS = {"blogspider.handler.GuardedDownloads": 0, "blogspider.extensions.tuning.ProcessTuning": 0}

DOWNLOADER_MIDDLEWARES: dict[str, int | None] = {}
DOWNLOADER_MIDDLEWARES_BASE = {
    **_scrapy.DOWNLOADER_MIDDLEWARES_BASE,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "blogspider.middlewares.proxy.ProxyMiddleware": 60,
    "blogspider.middlewares.guard.GuardMiddleware": 70,
    "blogspider.middlewares.robots.RobotsMiddleware": 100,
    "blogspider.middlewares.useragent.UserAgentMiddleware": 500,
    "blogspider.middlewares.redirects.RedirectMiddleware": 600,
    "blogspider.middlewares.pacing.PacingMiddleware": 800,
    "blogspider.middlewares.compression.CompressionMiddleware": 840,  # Pacing reads a 429's page.
}
SPIDER_MIDDLEWARES: dict[str, int | None] = {}
SPIDER_MIDDLEWARES_BASE = {
    **_scrapy.SPIDER_MIDDLEWARES_BASE,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,  # The guard refuses those by name.
}

ITEM_PROCESSOR = "blogspider.item_processor.ItemProcessor"
ITEM_PIPELINES: dict[str, int | None] = {}
ITEM_PIPELINES_BASE = {"blogspider.pipelines.IndexPipeline": 900}
CONCURRENT_ITEMS = 4  # Scrapy starts this many tasks for every response, and most yield no item.
WARN_ON_GENERATOR_RETURN_VALUE = False

EXTENSIONS: dict[str, int | None] = {}
EXTENSIONS_BASE = {
    **_scrapy.EXTENSIONS_BASE,
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
    "blogspider.extensions.services.Services": 0,
    "blogspider.extensions.progress.ProgressReporter": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "WARNING"  # INFO adds a line for every address that was refused or failed.
DEFAULT_DROPITEM_LOG_LEVEL = "INFO"

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "blogspider.exporters.SpreadsheetSafeExporter"}
