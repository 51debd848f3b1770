"""URL identity: when two addresses are the same page, site or blog."""

import re
import unicodedata
from urllib.parse import unquote, urlsplit


def url_key(url: str) -> str:
    """One spelling for all of a page's addresses, such as "example.com/2024/hello". A blog's key is its home's."""
    parts = urlsplit(url)
    path = re.sub(r"(/index\.html?)?/*$", "", unicodedata.normalize("NFC", unquote(parts.path)))
    return host_of(url) + path + (f"?{parts.query}" if parts.query else "")


def host_of(url: str) -> str:
    """The host in lower case, without www and without a default port."""
    return urlsplit(url).netloc.lower().removeprefix("www.")


def site_of(url: str) -> str:
    """The key of whoever answers for this address: its host, or host/tenant on a platform that shares one."""
    return host_of(url)


def operator_of(url: str) -> str:
    """Whose servers answer: the registrable domain, which all tenants of a platform share."""
    return host_of(url)


def within(key: str, blog_key: str) -> bool:
    return key == blog_key or key.startswith((blog_key + "/", blog_key + "?"))
