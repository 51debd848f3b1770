"""Listening on a port, and running the application there."""

import errno
import socket
from ipaddress import ip_address
from urllib.parse import quote

import anyio.to_thread
import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from blogspider.errors import BadInput

# Far above any real request, so that an oversized parameter still reaches the check that names it.
MAX_REQUEST_BYTES = 2**20
KEEP_ALIVE_SECONDS = 75  # Longer than most proxies keep an idle connection, so they hang up first.
SHUTDOWN_SECONDS = 5
THREADS = 80  # Requests at work. Under load most of them wait for a batch of searches.
_ASCII = bytes(range(128))


class _TypedAddresses(H11Protocol):
    """curl sends `?q=영화` as it was typed, and h11 refuses an address that is not ASCII."""

    def data_received(self, data: bytes) -> None:
        # Only a request's first line is touched: changing a body's length would shift the next request.
        if data.startswith(b"GET ") and self.conn.their_state is h11.IDLE and not self.conn.trailing_data[0]:
            line, end, rest = data.partition(b"\n")
            data = quote(line, safe=_ASCII).encode() + end + rest
        super().data_received(data)


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
        await super().startup(sockets)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded.
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise BadInput(
                f"Port {port} is in use. Choose another with --port, or any free one with --port 0."
            ) from None
        raise BadInput(f"Cannot listen on --host {host} --port {port}: {error}") from None
    # asyncio does this only for sockets that it made. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server_for(app: ASGIApp) -> uvicorn.Server:
    return _Server(
        uvicorn.Config(
            app,
            http=_TypedAddresses,
            h11_max_incomplete_event_size=MAX_REQUEST_BYTES,
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
    )
