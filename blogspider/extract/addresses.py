"""From an href as written to an address that can be fetched."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import quote, urljoin, urlsplit

from blogspider.extract.limits import MAX_URL_LENGTH
from blogspider.extract.paths import is_asset, is_trap, names_a_tool
from blogspider.model.platforms import platform_of
from blogspider.model.urls import (
    ascii_host,
    host_of,
    origin_of,
    site_of,
    url_key,
    without_noise,
    without_session,
)

_LOCAL = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:/|$)")
# Most addresses need no escaping, and have no port, login, session or query.
_PLAIN = re.compile(r"(https?)://([a-z0-9.-]+)(/(?!/)[\w/.~%@,+=-]*)", re.ASCII)
_SAFE = "/%:@!$&'()*+,;=~?"


@dataclass
class ResolvedUrl:
    url: str
    key: str
    site: str

    @cached_property
    def crawlable(self) -> bool:
        return not (is_asset(self.url) or is_trap(self.key))

    @cached_property
    def names_a_tool(self) -> bool:
        return names_a_tool(self.key)


class Resolver:
    """Resolves the links of one page. A blog repeats most of them on every page, so they are cached."""

    def __init__(self, url: str, base: str = "") -> None:
        self.site = site_of(url)
        self._origin = origin_of(url)
        stated = _resolve(url, base) if base and len(base) <= MAX_URL_LENGTH else None
        self._base = stated.url if stated else url
        self._root = origin_of(self._base) + "/"
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        if len(self._folder) < len(self._root):
            self._folder = self._root
        self._is_local = bool(_LOCAL.match(self.site))
        self.saw_long_url = False

    def resolve(self, href: str) -> ResolvedUrl | None:
        """A public site that names localhost was built for a preview, and means itself."""
        href = href.partition("#")[0].strip()
        if len(href) > MAX_URL_LENGTH:
            self.saw_long_url = self.saw_long_url or not href.startswith(("data:", "javascript:"))
            return None
        if href.startswith(("/", "http://", "https://")):
            target = _resolve(self._root, href)
        else:
            target = _resolve(self._folder if href[:1] not in ("", "?") else self._base, href)
        if target and target.site != self.site and not self._is_local and _LOCAL.match(target.site):
            return self.rebased(target)
        return target

    def rebased(self, target: ResolvedUrl) -> ResolvedUrl | None:
        """The same path on this page's host."""
        return _resolve(self._origin, "/" + target.url.split("/", 3)[3].lstrip("/"))


def resolve_absolute(url: str) -> ResolvedUrl | None:
    return _resolve("", url.partition("#")[0].strip()) if len(url) <= MAX_URL_LENGTH else None


@lru_cache(maxsize=16_384)
def _resolve(base: str, href: str) -> ResolvedUrl | None:
    try:
        scheme, host, port, path, query = _parts(_joined(base, href))
    except ValueError:
        return None
    if scheme not in ("http", "https") or not host_of(host):
        return None
    platform = platform_of(host)
    if platform and platform.respell:
        host, path, query = platform.respell(host, path, query)
        is_post = platform.post_path and platform.post_path.fullmatch(path)
        if platform.readable_host and host == platform.shared_host and is_post:
            scheme, host = "https", platform.readable_host
    url = f"{scheme}://{host}{f':{port}' if port else ''}{path or '/'}{'?' if query else ''}{query}"
    if len(url) > MAX_URL_LENGTH:
        return None
    return ResolvedUrl(url, url_key(url), site_of(url))


def _parts(url: str) -> tuple[str, str, int | None, str, str]:
    """The scheme, host, port, path and query, as they are sent."""
    if plain := _PLAIN.fullmatch(url):
        return plain[1], plain[2], None, plain[3], ""
    parts = urlsplit(url)
    host = parts.hostname or ""
    path = "/" + quote(without_session(parts.path.replace("\\", "/")), _SAFE).lstrip("/")
    query = quote(without_noise(parts.query), _SAFE)
    return parts.scheme, f"[{host}]" if ":" in host else ascii_host(host), parts.port, path, query


def _joined(base: str, href: str) -> str:
    """Spares the commonest forms the cost of `urljoin`."""
    if href.startswith(("http://", "https://")):
        return href
    if href.startswith("/") and "//" not in href and "/." not in href and href.isprintable():
        return origin_of(base) + href
    return urljoin(base, href)
