"""Which hosts are public, and which are private."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from yarl import URL

from blogspider.model.problems import FetchFailed
from blogspider.model.urls import origin_of

LOCAL_SUFFIXES = (".localhost", ".localdomain", ".local", ".internal", ".intranet", ".lan", ".home.arpa")
NAT64 = ip_network("64:ff9b::/96")


def parse(url: str) -> URL:
    """The address as the HTTP client will read it, so that a check and a connection cannot disagree."""
    try:
        parsed = URL(url)
        if parsed.scheme in ("http", "https") and parsed.raw_host and parsed.port:
            return parsed.with_user(None) if parsed.user or parsed.password else parsed
    except ValueError:
        pass
    raise FetchFailed("bad_url")


def with_ascii_host(url: str) -> str:
    """By IDNA 2008. Scrapy's Request would turn straße.de into strasse.de, which is someone else's."""
    origin = origin_of(url)
    return url if origin.isascii() else str(URL(origin)) + url.removeprefix(origin)


def endpoint(url: str) -> str | None:
    """host:port, the unit in which a seed opens a private address."""
    try:
        parsed = parse(url)
    except FetchFailed:
        return None
    return f"{parsed.raw_host}:{parsed.port}"


def literal(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):  # Resolvers also take 127.1, 0x7f000001 and 2130706433.
        return IPv4Address(socket.inet_aton(host.rstrip(".")))
    return None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


def is_plainly_private(host: str) -> bool:
    """Whether the host is private by its spelling alone."""
    if address := literal(host):
        return not is_public(address)
    name = host.rstrip(".")
    return "." not in name or name.endswith(LOCAL_SUFFIXES)
