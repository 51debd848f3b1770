"""URL identity: when two addresses are the same page, site or blog."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from blogspider.model.platforms import Address, platform_of

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_PARTS = re.compile(r"(?:(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//)?([^/\\?#]*)([^?#]*)\??([^#]*)")
_HOST = re.compile(r"(?:www\.(?=[^.]+\.[^.]))*([a-z0-9_.-]*?|\[[0-9a-f:.]+\])\.*(?::0*(\d{0,5}))?")
_PLAIN = re.compile(r"[\w/.~@=&,+-]*", re.ASCII)
# What would be read differently if a key were parsed again, and bytes that are not UTF-8.
_STAYS_ENCODED = re.compile(r"[%?#\\\s\x00-\x1f\x7f\ud800-\udfff]")
_INDEX_FILES = ("index.html", "index.htm", "index.php")
_USER_FOLDER = re.compile(r"/~[^/?]+")

# Parameters that never choose the content: tracking, sessions, caches, replies, sharing and mobile views.
_NOISE = re.compile(
    r"(?:utm_\w*|mc_[ce]id|pk_\w+|mtm_\w+|_hs\w+|_g[al]|\w{1,3}clid|igshid|ref|ref_src|referr?er|source|fromrss"
    r"|trackingcode|\w*sess(?:ion)?_?id|\w*nonce|replytocom|showcomment|commentid|share|shared|like_comment"
    r"|_|nocache|cache_?bust\w*|nb|msg|amp|noamp|print\w*|doing_wp_cron|wpmp_\w+|relatedposts\w*|fb_\w+|spref)(?:=|$)|m=[01]$|sid=\w{16}",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";\w*sessionid=[^/]*", re.IGNORECASE)


def url_key(url: str) -> str:
    """One spelling for all of a page's addresses, such as "example.com/2024/hello".

    Never raises. A blog's key is its home's. The key of a key is itself, and a missing scheme does no harm.
    """
    host, path, query = split(url)
    if query:
        query = "&".join(sorted(query.split("&")))
    return f"{host}{path}?{query}" if query else host + path


@lru_cache(maxsize=2048)  # Key, host and site are mostly asked for together.
def split(url: str) -> Address:
    """The host, path and query of the address's key."""
    authority, path, query = _PARTS.match(url.strip()).groups()  # type: ignore[union-attr]
    host = _host(authority[-300:])
    if not _PLAIN.fullmatch(path):
        path = without_session(_decoded(path.replace("\\", "/")))
    path = _trimmed(path)
    if query:
        pairs = ("=".join(_decoded_value(side) for side in pair.split("=", 1)) for pair in query.split("&"))
        query = without_noise("&".join(pairs))
    platform = platform_of(host)
    if platform and platform.respell:
        host, path, query = platform.respell(host, path, query)
        path = _trimmed(path)
    return host, path, query


def host_of(url: str) -> str:
    """The host in lower case, without www and without a default port. Empty if there is no valid one."""
    return split(url)[0]


def ascii_host(name: str) -> str:
    """As browsers spell it, by IDNA 2008: Python's own codec turns straße.de into another site.

    Raises UnicodeError for a name that cannot be spelt.
    """
    if name.isascii():
        return name
    import idna  # Its tables are slow to load, and few hosts need them.

    return idna.encode(name, uts46=True).decode("ascii")


def origin_of(url: str) -> str:
    """The scheme and authority as written, such as "https://www.example.com:8080"."""
    return "/".join(url.partition("#")[0].partition("?")[0].split("/", 3)[:3])


def site_of(url: str) -> str:
    """The key of whoever answers for this address: its host, or host/tenant where tenants share one."""
    host, path, _ = split(url)
    platform = platform_of(host)
    pattern = platform.tenant if platform and host == platform.shared_host else _USER_FOLDER
    tenant = pattern.match(path) if pattern else None
    return host + tenant[0] if tenant else host


def operator_of(url: str) -> str:
    """Whose servers answer: the registrable domain, which all tenants of a platform share."""
    return _operator(host_of(url))


def within(key: str, blog_key: str) -> bool:
    return key == blog_key or key.startswith((blog_key + "/", blog_key + "?"))


def without_noise(query: str) -> str:
    return "&".join(pair for pair in query.split("&") if pair and not _NOISE.match(pair))


def without_session(path: str) -> str:
    return _PATH_SESSION.sub("", path) if ";" in path else path


@lru_cache(maxsize=4096)
def _host(authority: str) -> str:
    name = authority.rpartition("@")[2].lower()
    if not name.isascii():
        name, colon, port = name.partition(":")
        try:
            name = ascii_host(name) + colon + port
        except UnicodeError:
            return ""
    found = _HOST.fullmatch(name)
    if not found or not found[1]:
        return ""
    return found[1] if found[2] in (None, "", "80", "443") else f"{found[1]}:{found[2]}"


@lru_cache(maxsize=4096)
def _operator(host: str) -> str:
    name = host.partition(":")[0]
    if "." not in name or host.startswith("[") or name.replace(".", "").isdigit():
        return host
    return _public_suffixes().privatesuffix(name) or name


def has_known_suffix(host: str) -> bool:
    """Whether it ends as a host can: in a public suffix, a name set aside for private use, or a number."""
    ending = host.partition(":")[0].rpartition(".")[2]
    is_listed = _public_suffixes().publicsuffix(ending, accept_unknown=False)
    return (
        bool(is_listed) or ending.isdigit() or ending in ("example", "test", "localhost", "local", "internal")
    )


@cache
def _public_suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    # The list's private part would make each tenant of github.io an operator of its own.
    return PublicSuffixList(only_icann=True)


def _trimmed(path: str) -> str:
    if "//" in path or "/." in path or "/index." in path:
        segments: list[str] = []
        for segment in path.split("/"):
            if segment == "..":
                del segments[-1:]
            elif segment not in ("", "."):
                segments.append(segment)
        while segments and segments[-1] in _INDEX_FILES:
            segments.pop()
        return "".join(f"/{segment}" for segment in segments)
    return path.rstrip("/")


def _decoded(text: str) -> str:
    text = unicodedata.normalize("NFC", unquote(text, errors="surrogateescape"))
    return _STAYS_ENCODED.sub(_encoded, text)


def _decoded_value(text: str) -> str:
    return _decoded(text.replace("+", " ")).replace("&", "%26").replace("=", "%3D").replace("+", "%2B")


def _encoded(character: re.Match[str]) -> str:
    errors = "surrogateescape" if "\udc80" <= character[0] <= "\udcff" else "surrogatepass"
    return "".join(f"%{byte:02X}" for byte in character[0].encode("utf-8", errors))
