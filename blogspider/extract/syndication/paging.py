"""Where a feed's older entries are."""

import re
from urllib.parse import parse_qs, unquote

from blogspider.extract.addresses import Resolver
from blogspider.extract.syndication.items import Channel
from blogspider.model.records import Fetched
from blogspider.model.urls import host_of, url_key

# `_embed` brings the author and the terms in the same answer, and works only with `_links` among the fields.
WORDPRESS_QUERY = {
    "per_page": "100",
    "_embed": "author,wp:term",
    "_fields": "link,guid,title,content,date_gmt,modified_gmt,_links,_embedded",
}
BLOGGER_BATCH = 150  # It may send fewer, so the next batch starts after those that came.

_API = re.compile(r"(?:wp-json|(?:index\.php)?\?(?:.*&)?rest_route=)/wp/v2/posts/?(?:[?&]|$)")
_API_ROOT = re.compile(r'<([^<>]+)>; *rel="https://api\.w\.org/"')
_LATER_PAGE = re.compile(r"(?:[?&](?:paged?|start-index)=|/page/)(?![01](?!\d))\d")
_TO_NEWER = ("previous", "prev", "next-archive")


def wordpress_api_home(url: str) -> str | None:
    """The blog's home, if the address is that of the WordPress API's list of posts."""
    found = _API.search(address := unquote(url))
    return address[: found.start()].removesuffix("index.php/") if found else None


def is_archive(url: str, channel: Channel) -> bool:
    first = channel.relations.get("current") or channel.relations.get("first")
    is_another = first and url_key(first) != url_key(url) and "prev-archive" in channel.relations
    has_newer = any(map(channel.relations.get, _TO_NEWER))
    return bool(wordpress_api_home(url) or _LATER_PAGE.search(url) or has_newer or is_another)


def older_batches(fetched: Fetched, channel: Channel, home: str) -> list[str]:
    """The addresses to try, the best first."""
    url, generator = fetched.url, channel.generator.lower()
    if not channel.items:
        return []
    if wordpress_api_home(url):
        page, pages = _number(url, "page"), fetched.headers.get("x-wp-totalpages", "")
        is_last = pages == str(page) if pages else len(channel.items) < _number(url, "per_page")
        has_next = 'rel="next"' in fetched.headers.get("link", "") or not is_last
        return [_with_query(url, {"page": str(page + 1)})] if has_next else []

    stated = channel.relations.get("next") or channel.relations.get("prev-archive")
    following = Resolver(url).resolve(stated) if stated else None
    if following and generator == "blogger":  # Its own link has 25 a batch, on www.blogger.com.
        start = _number(url, "start-index") + len(channel.items)
        return [f"{home}feeds/posts/default?start-index={start}&max-results={BLOGGER_BATCH}"]
    older = [following.url] if following and host_of(following.url) in (host_of(url), host_of(home)) else []
    api = _API_ROOT.search(fetched.headers.get("link", ""))
    if api or "wordpress" in generator or any("/?p=" in item.guid for item in channel.items):
        own_feed = url if host_of(url) == host_of(home) else f"{home}feed/"
        older.append(_with_query(own_feed, {"paged": str(_number(url, "paged") + 1)}))
        if not is_archive(url, channel) and "wordpress.com" not in generator:  # Which has no API there.
            older.insert(0, _wordpress_api(api[1] if api else "", url, home))
    return [address for address in dict.fromkeys(older) if url_key(address) != url_key(url)]


def _wordpress_api(root: str, feed_url: str, home: str) -> str:
    stated = Resolver(feed_url).resolve(root) if root else None
    if stated and host_of(stated.url) == host_of(home):
        root = stated.url
    else:
        root = home.rstrip("/") + ("/?rest_route=/" if "?feed=" in feed_url else "/wp-json/")
    return _with_query(root.rstrip("/") + "/wp/v2/posts", WORDPRESS_QUERY)


def _with_query(url: str, parameters: dict[str, str]) -> str:
    from w3lib.url import add_or_replace_parameters  # Slow to import, and only WordPress needs it.

    return add_or_replace_parameters(url, parameters)


def _number(url: str, parameter: str) -> int:
    value = parse_qs(url.partition("?")[2]).get(parameter, [""])[0]
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 1
