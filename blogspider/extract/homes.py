"""Which blog an address belongs to, and where its feed usually is."""

import re
from collections.abc import Collection, Iterable

from blogspider.extract.addresses import resolve_absolute
from blogspider.extract.page import Leads
from blogspider.extract.paths import is_asset, listing_root, names_a_list
from blogspider.model.platforms import platform_of
from blogspider.model.urls import host_of, operator_of, origin_of, site_of, url_key, within

DEFAULT_FEEDS = {"wordpress": "feed/", "hugo": "index.xml", "jekyll": "feed.xml"}
USUAL_FEEDS = ("feed/", "index.xml", "feed.xml", "atom.xml", "rss.xml")

# Much-linked operators whose own pages are no blogs.
_NOT_BLOGS = re.compile(
    r"(?:facebook|fb|instagram|twitter|x|threads|linkedin|reddit|tiktok|discord|kakao|whatsapp|weibo|vk|youtube"
    r"|vimeo|flickr|imgur|giphy|unsplash|soundcloud|spotify|bandcamp|github|githubusercontent|gitlab"
    r"|stackoverflow|stackexchange|npmjs|leetcode|amazonaws|etsy|aliexpress|coupang|yes24|paypal|patreon|ko-fi"
    r"|buymeacoffee|kickstarter|googleusercontent|gstatic|apple|microsoft|bing|baidu|imdb|goodreads|gravatar"
    r"|disqus|feedburner|feedly|addtoany|addthis|digg|tinyurl|dropbox|meetup|eventbrite|blogger|wp|jekyllrb"
    r"|getpelican|gatsbyjs|nytimes|bbc|cnn|theguardian|washingtonpost)\.com"
    r"|(?:telegram|bitbucket|pypi|readthedocs|wikipedia|wikimedia|wiktionary|archive|arxiv|doi|w3"
    r"|creativecommons|wordpress|ghost)\.org"
    r"|(?:threads|sourceforge|jsfiddle|acmicpc|daum|daumcdn|kakaocdn|slideshare)\.net"
    r"|(?:readthedocs|codepen|gohugo|hexo)\.io|(?:gmarket|11st|aladin|kyobobook)\.co\.kr|(?:t|fb|wp)\.me"
    r"|t\.co|bsky\.app|discord\.gg|youtu\.be|twitch\.tv|flic\.kr|amzn\.to|goo\.gl|bit\.ly|namu\.wiki"
    r"|archive\.(?:is|ph|today)|bbc\.co\.uk"
    r"|(?:google|amazon|ebay|yahoo|pinterest)\.(?:com|com?\.[a-z]{2}|ca|de|es|fr|in|it|nl)"  # One a country.
)
_BLOG_HOST = re.compile(r"blog|tech|engineering|research|devlog|stories")  # They do keep blogs of their own.
_LANGUAGE_FOLDER = re.compile(r"(.+)/([a-z]{2})(?:[-_][a-z]{2,4})?/?", re.IGNORECASE)
_FEED_FILE = re.compile(r"(?:/(?:feeds?|rss2?|atom)(?:/.*)?|/[^/]*\.(?:xml|rss|atom|rdf|json|php))$")


def site_home(url: str) -> str:
    """The widest that a blog at this address can be: its tenant's root, or else its host's."""
    host, _, tenant = site_of(url).partition("/")
    if not tenant:
        return origin_of(url) + "/"
    platform = platform_of(host)
    return f"https://{host}/{tenant}" if platform and platform.shared_host else f"{origin_of(url)}/{tenant}/"


def home_of_page(url: str, leads: Leads, links: dict[str, str], teasers: Collection[str]) -> str:
    """`links` maps the key of each link within the site to its address, in the page's order."""
    is_post = leads.likely_post
    key, widest = url_key(url), site_home(url)
    widest_key = url_key(widest)
    if key == widest_key or platform_of(host_of(url)):
        return url.partition("?")[0] if _is_shared_host(key) else widest
    if not is_post and "?" not in key and not listing_root(url) and _leads_down(key, teasers, links):
        return re.sub(r"(?<=/)index\.\w+$", "", url.partition("?")[0])
    # The feed lies at the blog's root, and the first link upwards is its logo.
    feed_folders = [(url_key(folder), folder) for folder in map(_folder_of_feed, leads.feeds[:1])]
    for above, address in (*feed_folders, *links.items()):
        if not within(key, above):
            continue
        is_itself = above == key and (is_post or bool(teasers) or listing_root(url))
        if within(above, widest_key) and not is_itself and not listing_root(address):
            return address
    if is_post or teasers:
        return widest
    return listing_root(url) or url.partition("?")[0]


def home_of_all_languages(home: str, language: str, translations: Iterable[str], links: Iterable[str]) -> str:
    """The folder above /en/, if the page has translations beside it, or is English and links to /ko/."""
    folder = _LANGUAGE_FOLDER.fullmatch(home)
    if folder is None or not within(above := url_key(folder[1]), site_of(home)):
        return home
    siblings = [x for x in links if _LANGUAGE_FOLDER.fullmatch(x)] if language[:2] == folder[2] else []
    beside = (within(x, above) and not within(x, url_key(home)) for x in (*translations, *siblings))
    return folder[1] + "/" if any(beside) else home


def home_of_feed(url: str, link: str | None, entry_keys: Iterable[str]) -> str:
    """The feed's own link to its site, widened until it holds the entries that are on that site."""
    if (tenant := _tenant_of_feed(url)) or posts_roam(url):
        home = site_home(f"https://{tenant}" if tenant else url)
        return url if _is_shared_host(url_key(home)) else home  # A whole platform is nobody's blog.
    home = link if link and not _FEED_FILE.search(link.rstrip("/")) else _folder_of_feed(link or url)
    home = (listing_root(home) or home).partition("?")[0]
    site = site_of(home)
    keys = [key for key in entry_keys if within(key, site)]
    if _is_shared_host(site):
        return site_home(f"https://{keys[0]}") if keys and not _is_shared_host(keys[0]) else url
    while url_key(home) != site and 2 * sum(within(key, url_key(home)) for key in keys) < len(keys):
        home = home.rstrip("/").rpartition("/")[0] + "/"
    return site_home(home) if platform_of(host_of(home)) else home


def usual_feeds(home: str) -> list[str]:
    """The few addresses worth trying when a home page names no feed."""
    folder = home.partition("?")[0].rstrip("/") + "/"
    host, _, tenant = site_of(home).partition("/")
    platform = platform_of(host)
    if platform is None:
        return [folder + name for name in USUAL_FEEDS]
    if not platform.feed:
        return []
    if "{tenant}" in platform.feed and not tenant:
        return [folder + "feed"]
    feed = platform.feed.format(home=folder, tenant=tenant)
    return [feed] if is_feed_of(feed, home) else []


def sure_feeds(home: str, generator: str) -> list[str]:
    """Of the usual feeds, the one that this platform or generator makes unless it is told not to."""
    if platform_of(host_of(home)):
        return usual_feeds(home)
    made = DEFAULT_FEEDS.get(generator.lower().partition(" ")[0])
    return [url for url in usual_feeds(home) if made and url.endswith("/" + made)]


def is_feed_of(feed_url: str, home: str) -> bool:
    """Whether the feed is on the blog's own site, or is where its platform keeps that very tenant's."""
    return (_tenant_of_feed(feed_url) or site_of(feed_url)) == site_of(home) != ""


def may_hold(home: str, key: str) -> bool:
    """Whether a page that the blog's feed lists can be one of its posts."""
    if within(key, url_key(home)):
        return True
    return posts_roam(home) and platform_of(host_of(key)) is platform_of(host_of(home))


def posts_roam(url: str) -> bool:
    platform = platform_of(host_of(url))
    return platform is not None and platform.posts_roam


def may_discover(url: str) -> str | None:
    """The probable home of the blog behind a link to another site, or None where discovery must not go."""
    target = resolve_absolute(url)
    if target is None or is_asset(target.url):
        return None
    host, operator = host_of(target.key), operator_of(target.key)
    if _NOT_BLOGS.fullmatch(operator) and not _BLOG_HOST.search(host.removesuffix(operator)):
        return None
    platform = platform_of(host)
    if platform and (not platform.discoverable or target.site in (*platform.domains, platform.shared_host)):
        return None
    return site_home(target.url)


def _tenant_of_feed(url: str) -> str | None:
    platform = platform_of(host_of(url))
    if (
        platform
        and platform.feed_key
        and (found := platform.feed_key.fullmatch(url_key(url).partition("?")[0]))
    ):
        return f"{platform.shared_host}/{platform.tenant_prefix}{found[1]}"
    return None


def _is_shared_host(key: str) -> bool:
    """Whether the address is on a platform's shared host, and names no tenant."""
    site = site_of(key)
    platform = platform_of(site)
    return platform is not None and site == platform.shared_host


def _leads_down(key: str, teasers: Collection[str], links: Iterable[str]) -> bool:
    """Whether the posts that a page lists lie below it. WordPress lists /2020/03/post on a page at /blog."""
    below = sum(within(x, key) and x != key and not names_a_list(x) for x in links)
    return below >= 2 or (below == 1 and len(teasers) <= 1)


def _folder_of_feed(url: str) -> str:
    origin = origin_of(url)
    return origin + _FEED_FILE.sub("", url.partition("?")[0][len(origin) :]).rstrip("/") + "/"
