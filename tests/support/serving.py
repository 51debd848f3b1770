"""An HTTP server on a free loopback port, in a thread of the test process."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, status, headers, body=b""):
        """`body` is bytes, or an iterable of them to send as it comes and end by hanging up."""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if not isinstance(body, bytes):
            self.send_header("connection", "close")
        elif "content-length" not in headers:
            self.send_header("content-length", len(body))
        self.end_headers()
        if self.command != "HEAD":
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def handle(self):
        try:
            super().handle()
        except OSError:  # Clients hang up, are killed and distrust certificates on purpose.
            self.close_connection = True

    def do_GET(self):
        if self.server.closed:  # A kept-alive connection must not outlive its server.
            self.close_connection = True
        else:
            self.server.answer(self)

    do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Subclasses define answer(handler). It serves from creation until close()."""

    request_queue_size = 256

    def __init__(self, tls=None, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.closed = False
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closed = True
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.close()
