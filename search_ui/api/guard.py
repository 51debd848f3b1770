"""What every request passes through: checks on the way in, and safety headers on the way out."""

from collections.abc import Collection
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from search_ui.api.problems import Problem

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = [
    (b"content-security-policy", POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),  # A blog does not learn what its visitor searched for.
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),  # The page's modules must never come from two versions.
]
WRONG_HOST = Problem(
    "bad_request", "Host: This server does not answer to that name. Add it with --allow-host NAME.", "Host"
)
MAX_BODY_BYTES = 5 * 2**20
TOO_LARGE = Problem("bad_request", "A list may have 5 MB at most, and must be sent with its length.")
OTHER_SITE = Problem("not_owner", "Another site may not send anything to this server.")


class Guard:
    def __init__(self, app: ASGIApp, names: Collection[str] | None) -> None:
        """Answer to `names`, localhost and IP addresses, or to any name if `names` is None."""
        self.app = app
        self.names = None if names is None else frozenset(name.lower() for name in names)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        await (self._refusal(scope) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> ASGIApp | None:
        headers = Headers(scope=scope)
        if self.names is not None and not is_ours(headers.get("host", "localhost"), self.names):
            return WRONG_HOST.response(400)
        if scope["method"] != "POST":
            return None
        if headers.get("sec-fetch-site", "same-origin") != "same-origin":
            return OTHER_SITE.response(403)
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return TOO_LARGE.response(413)
        return None


@lru_cache(maxsize=16)
def is_ours(host_header: str, names: frozenset[str]) -> bool:
    """DNS rebinding points a stranger's name at this machine. It cannot be done with an IP address."""
    try:
        host = (urlsplit(f"//{host_header}").hostname or "").removesuffix(".")
        if host not in names and host.rpartition(".")[2] != "localhost":
            ip_address(host)
    except ValueError:
        return False
    return True
