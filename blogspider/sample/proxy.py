"""A loopback proxy that answers for made-up sites and forwards nothing."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024  # A crawler opens many connections at once.

    def handle_error(self, *_: object) -> None:
        """It also hangs up on them when it is done."""


@contextmanager
def serve(
    page_at: Callable[[str], str | None], etag_of: Callable[[str], str] | None = None
) -> Iterator[dict[str, str]]:
    """Serve the page that `page_at` gives for an address. Yield the variables that send a crawler here."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            etag = etag_of(self.path) if etag_of else None
            is_unchanged = etag and self.headers["If-None-Match"] == etag
            page = None if is_unchanged else page_at(self.path)
            body = (page or "").encode()
            kind = {"xml": "application/xml", "txt": "text/plain"}.get(self.path[-3:], "text/html")
            self.send_response(304 if is_unchanged else 404 if page is None else 200)
            if etag:
                self.send_header("ETag", etag)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"http_proxy": url, "https_proxy": url, "no_proxy": ""}
        finally:
            server.shutdown()
