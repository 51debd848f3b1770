"""Which hosts a crawl may reach. Pure checks, and a resolver that applies them to what DNS says."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from blogspider.fetch.failures import FetchFailed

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


class PublicResolver(AbstractResolver):
    """Checks the very addresses that will be connected to, which leaves no gap for DNS rebinding."""

    def __init__(self, resolver: AbstractResolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        results = await self._resolver.resolve(host, port, family)
        if not all(is_public(ip_address(result["host"])) for result in results):
            raise FetchFailed("private_address")
        return results

    async def close(self) -> None:
        await self._resolver.close()
