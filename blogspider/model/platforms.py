"""What is particular to each hosted blog platform: where tenants live, and the many spellings of a post."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

Address = tuple[str, str, str]  # Host, path and query.


class Platform(NamedTuple):
    name: str
    domains: tuple[str, ...]
    # Where tenants are paths: the host that they share, and the part of a path that names one.
    shared_host: str = ""
    tenant: re.Pattern[str] | None = None
    tenant_prefix: str = ""  # What a tenant's name has in its home's address, and may lack in its feed's.
    tenant_id: str = ""  # Opens a tenant's internal id, whose address redirects to its name.
    respell: Callable[[str, str, str], Address] | None = None  # Any spelling of a page to the usual one.
    readable_host: str = ""  # Serves the posts themselves, where the usual host serves a frame around them.
    post_path: re.Pattern[str] | None = None  # Where the platform fixes it, no other page is a post.
    feed: str = ""  # Template with {home} and {tenant}.
    feed_key: re.Pattern[str] | None = None  # Of a feed outside its tenant's site. The group is the tenant.
    posts_roam: bool = False  # A tenant's feed may list its posts anywhere on the platform.
    brands: tuple[str, ...] = ()  # The platform's own name, which it adds to titles.
    generator: str = ""  # How its feeds and pages name their maker, also under a custom domain.
    discoverable: bool = True
    crawl_delay: float = 0  # What its robots.txt is known to ask for. Only estimates go by this.
    body_names: tuple[str, ...] = ()  # Classes and ids of the element that holds a post's text.
    furniture_names: tuple[str, ...] = ()  # Classes and ids of what the platform adds around it.


def _parameter(query: str, name: str) -> str:
    found = re.search(rf"(?:^|&){name}=([\w-]+)", query)
    return found[1] if found else ""


def _respell_naver(host: str, path: str, query: str) -> Address:
    if host.endswith(".blog.me"):  # Naver's former short domain, which older feeds still name.
        path = f"/{host.partition('.')[0]}{path}"
    elif host not in ("blog.naver.com", "m.blog.naver.com"):
        return host, path, query
    blog, number = _parameter(query, "blogId"), _parameter(query, "logNo")
    if blog and number and path.startswith("/PostView."):
        return "blog.naver.com", f"/{blog}/{number}", ""
    if blog and path.startswith(("/PostList.", "/prologue/")):
        return "blog.naver.com", f"/{blog}", ""
    if number and re.fullmatch(r"/[\w-]+/?", path):
        return "blog.naver.com", f"{path.rstrip('/')}/{number}", ""
    return "blog.naver.com", path, query if "." in path else ""


def _respell_tistory(host: str, path: str, query: str) -> Address:
    path = re.sub(r"^(/m)+(?=/|$)", "", path)
    is_post = re.fullmatch(r"/(\d+|entry/[^/]+)(/comments)?/?", path)
    return (host, f"/{is_post[1]}", "") if is_post else (host, path, query)


def _respell_blogger(host: str, path: str, query: str) -> Address:
    return re.sub(r"\.blogspot\.[a-z.]+$", ".blogspot.com", host), path, query


def _respell_velog(host: str, path: str, query: str) -> Address:
    return host, re.sub(r"^(/@[^/]+)(/posts)+/*$", r"\1", path), query


def _respell_medium(host: str, path: str, query: str) -> Address:
    return host, path, ""  # Every parameter only says where the reader came from.


def _respell_substack(host: str, path: str, query: str) -> Address:
    if host == "open.substack.com" and (shared := re.fullmatch(r"/pub/([a-z0-9-]+)(/.*)?", path)):
        host, path, query = f"{shared[1]}.substack.com", shared[2] or "", ""
    is_post = re.match(r"/p/[^/]+", path)
    return (host, is_post[0], "") if is_post else (host, path, query)


_AT_NAME = re.compile(r"/@[^/?]+")
_NAME = re.compile(r"/[\w-]+(?=[/?]|$)")

PLATFORMS = (
    Platform(
        "Naver",
        ("naver.com", "blog.me"),
        shared_host="blog.naver.com",
        tenant=_NAME,
        respell=_respell_naver,
        readable_host="m.blog.naver.com",
        post_path=re.compile(r"/[\w-]+/\d+"),
        feed="https://rss.blog.naver.com/{tenant}.xml",
        feed_key=re.compile(r"(?:rss\.blog|blog\.rss)\.naver\.com/([\w-]+)(?:\.xml)?"),
        brands=("네이버 블로그", "블로그"),
        discoverable=False,  # Its terms forbid collection without permission.
        body_names=("se-main-container", "se_component_wrap", "postviewarea", "post_ct"),
    ),
    Platform(
        "Tistory",
        ("tistory.com",),
        generator="tistory",
        respell=_respell_tistory,
        post_path=re.compile(r"/\d+|/entry/[^/]+"),
        feed="{home}rss",
        body_names=("tt_article_useless_p_margin", "contents_style", "article_view", "blogview_content"),
        furniture_names=("another_category", "container_postbtn", "revenue_unit_wrap"),
    ),
    Platform(
        "Blogger",
        ("blogspot.com", "blogger.com"),
        generator="blogger",
        respell=_respell_blogger,
        post_path=re.compile(r"/\d{4}/\d\d/[^/]+\.html"),
        feed="{home}feeds/posts/default",
    ),
    Platform(
        "Velog",
        ("velog.io",),
        shared_host="velog.io",
        tenant=_AT_NAME,
        respell=_respell_velog,
        post_path=re.compile(r"/@[^/]+/(?!(?:series|about|followers|followings)$)[^/]+"),
        feed="https://v2.velog.io/rss/{tenant}",
        feed_key=re.compile(r"(?:v\d|api)\.velog\.io/rss/@?([^/?]+)"),
        tenant_prefix="@",
        brands=("velog",),
        body_names=("atom-one",),
    ),
    Platform(
        "Brunch",
        ("brunch.co.kr",),
        shared_host="brunch.co.kr",
        tenant=_AT_NAME,
        post_path=re.compile(r"/@[^/]+/\d+"),
        feed="https://brunch.co.kr/rss/{tenant}",
        feed_key=re.compile(r"brunch\.co\.kr/(?:rss|atom)/(@@\w+)"),  # Only by the id, not by @name.
        tenant_id="@@",
        crawl_delay=5,
        posts_roam=True,  # The feed has /@@ID/78, which redirects to /@name/78.
        brands=("브런치", "브런치스토리"),
        body_names=("wrap_body",),
    ),
    Platform(
        "Medium",
        ("medium.com",),
        generator="medium",
        shared_host="medium.com",
        tenant=re.compile(r"/(?!(?:m|p|me|_|tag|topics?|feed|search|plans|about)(?:[/?]|$))@?[\w.-]+"),
        respell=_respell_medium,
        post_path=re.compile(r"(/[^/]+)?/([^/]*-)?[0-9a-f]{8,12}"),
        feed="https://medium.com/feed/{tenant}",
        feed_key=re.compile(r"medium\.com/feed/(@?[\w.-]+)"),
        posts_roam=True,  # To a publication's path, or to NAME.medium.com.
        brands=("Medium",),
        body_names=("postarticle-content",),
        furniture_names=("speechify-ignore",),
    ),
    Platform(
        "Substack",
        ("substack.com",),
        generator="substack",
        respell=_respell_substack,
        post_path=re.compile(r"/p/[^/]+"),
        feed="{home}feed",
        body_names=("available-content",),
    ),
    Platform("Ghost", ("ghost.io",), feed="{home}rss/", body_names=("gh-content", "post-full-content")),
    Platform(
        "WordPress",
        ("wordpress.com",),
        generator="wordpress.com",
        feed="{home}feed/",
        furniture_names=("sharedaddy", "jp-relatedposts", "jp-post-flair", "wpcnt", "wpadminbar"),
    ),
    Platform(
        "Tumblr",
        ("tumblr.com",),
        generator="tumblr",
        post_path=re.compile(r"/post/\d+(/[^/]*)?"),
        feed="{home}rss",
    ),
    Platform(
        "DEV",
        ("dev.to",),
        shared_host="dev.to",
        tenant=_NAME,
        feed="https://dev.to/feed/{tenant}",
        feed_key=re.compile(r"dev\.to/feed/([\w-]+)"),
    ),
    Platform("note", ("note.com",), shared_host="note.com", tenant=_NAME, feed="{home}rss"),
    Platform("Zenn", ("zenn.dev",), shared_host="zenn.dev", tenant=_NAME, feed="{home}feed"),
    Platform("Ameba", ("ameblo.jp",), shared_host="ameblo.jp", tenant=_NAME),
    Platform("Write.as", ("write.as",), shared_host="write.as", tenant=_NAME, feed="{home}feed/"),
    Platform("HEY World", ("hey.com",), shared_host="world.hey.com", tenant=re.compile(r"/[\w.-]+")),
)

_BY_DOMAIN = {domain: platform for platform in PLATFORMS for domain in platform.domains}
_BY_GENERATOR = {platform.generator: platform.domains[0] for platform in PLATFORMS if platform.generator}


def operator_by_generator(generator: str | None) -> str | None:
    """Of a generator that nobody else can run, such as "Tumblr (3.0; @name)" or "http://wordpress.com/"."""
    name = (generator or "").lower().partition(" ")[0]
    return _BY_GENERATOR.get(name.rpartition("://")[2].rstrip("/"))


@lru_cache(maxsize=4096)
def platform_of(host: str) -> Platform | None:
    if ".blogspot." in host:  # Blogger also answers under country domains.
        return _BY_DOMAIN["blogspot.com"] if re.search(r"\.blogspot\.(com?\.)?[a-z]{2,3}$", host) else None
    labels = host.rsplit(".", 3)
    return _BY_DOMAIN.get(".".join(labels[-2:])) or _BY_DOMAIN.get(".".join(labels[-3:]))
