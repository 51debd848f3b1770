"""`blogspider serve [--port P] [--host H] [--allow-host NAME] [--open [QUERY]]`"""

import argparse
import signal
import sys
import webbrowser
from threading import Thread
from urllib.parse import quote

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.engine.node import LocalNode
from blogspider.errors import BadInput, BlogspiderError, EngineUnavailable
from blogspider.index.store import Store
from blogspider.terminal import printable
from search_ui.api.app import create_app
from search_ui.api.backend import Backend
from search_ui.api.server import is_loopback, listen, server_for, url_of
from search_ui.search import Search, Searcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=8000, metavar="P", help="default 8000; 0 takes a free one"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="address to listen on; default 127.0.0.1"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a host name to answer to, such as a reverse proxy's; may be repeated",
    )
    parser.add_argument("--open", nargs="?", const="", metavar="QUERY", help="show the page in a browser")


def run(args: argparse.Namespace, config: Config) -> None:
    if not 0 <= args.port <= 65535:
        raise BadInput("--port takes a number from 0 to 65535.")
    if not args.host:  # The socket library would take this for every address.
        raise BadInput("--host takes an address, such as 127.0.0.1.")
    with listen(args.host, args.port) as listener:
        _warm_up(config)  # Early requests wait in the socket's queue meanwhile.
        private = is_loopback(listener)
        if not private:
            print("There is no sign-in: anyone who can reach this port can search.", file=sys.stderr)
        names = [args.host, *args.allow_host] if private or args.allow_host else None
        server = server_for(create_app(Backend(lambda: reopen(config)), names))
        signal.signal(signal.SIGINT, server.handle_exit)  # From here on, Ctrl-C is the normal way to end.
        print(f"Serving on {url_of(listener)} (Ctrl-C stops it)", flush=True)
        if args.open is not None:
            _open_in_browser(url_of(listener), args.open)
        server.run([listener])


def _warm_up(config: Config) -> None:
    """Start the local engine and load the analyser. If that fails the page says why, so serve it anyway."""
    try:
        Searcher(open_store(config, write=False)).blogs(Search("블로그 blog"))
    except BlogspiderError as error:
        print(printable(str(error)), file=sys.stderr)


def _open_in_browser(url: str, query: str) -> None:
    address = f"{url}?q={quote(query, safe='', errors='replace')}" if query else url
    print(f"Opening {address}", flush=True)
    # A browser that runs in the terminal does not return until it is closed.
    Thread(target=webbrowser.open, args=[address], daemon=True).start()


def reopen(config: Config) -> Store:
    """Unlike a command, a web request never starts an engine that the user has stopped."""
    node = LocalNode(config.home)
    if not config.cluster.url and (record := node.record()) and not node.running(record):
        raise EngineUnavailable("The local engine is not running. Run: blogspider engine start")
    return open_store(config, write=False)
