"""`blogspider serve [--refresh] [--port P] [--host H] [--allow-host NAME] [--open [QUERY]]`"""

import argparse
import gc
import os
import re
import signal
import sys
import webbrowser
from contextlib import closing, nullcontext
from threading import Thread
from urllib.parse import quote, urlsplit

from blogspider.cli.console import Subprocesses
from blogspider.cli.invocation import invocation
from blogspider.cli.service import engine_is_stopped, supervised
from blogspider.config import Config
from blogspider.engine import attach, open_store
from blogspider.engine.node import LocalNode
from blogspider.errors import BadInput, BlogspiderError, NothingIndexed
from blogspider.index import schema
from blogspider.index.store import Store
from blogspider.terminal import printable
from search_ui.api.app import create_app
from search_ui.api.connection import EngineConnection
from search_ui.api.inbox import Inbox
from search_ui.api.owner import Owner
from search_ui.api.server import is_loopback, listen, server_for, url_of
from search_ui.errors import EngineStopped
from search_ui.publisher import Publisher
from search_ui.search import Search, Searcher

ENGINE_SECONDS = 15  # How long a web request waits for an engine that hangs.
OBJECTS_A_COLLECTION = 100_000  # A search makes thousands, and frees them without the garbage collector.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--refresh", action="store_true", help="also follow the feeds, rank, and keep the engine running"
    )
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
    owner, publisher = Owner(_owner_key()), Publisher.from_env()
    inbox = Inbox(config.home / "requests" / f"{config.indexing.prefix}.json")
    public_names = [*args.allow_host, *filter(None, [urlsplit(publisher.url).hostname])]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        listen(args.host, args.port) as listener,
        supervised(config) if args.refresh else nullcontext(),
        closing(Subprocesses(config.home / "jobs" / config.indexing.prefix)) as console,
    ):
        _warm_up(config)  # Early requests wait in the socket's queue meanwhile.
        private, url = is_loopback(listener), url_of(listener)
        if not private:
            print("There is no sign-in: anyone who can reach this port can search.", file=sys.stderr)
        names = [args.host, *public_names] if private or args.allow_host else None
        # The full form names folders of this machine, which are no stranger's business.
        program = invocation() if private and not public_names else "blogspider"
        engine = EngineConnection(lambda: reopen(config))
        server = server_for(create_app(engine, console, owner, names, program, config.home, publisher, inbox))
        for normal_end in (signal.SIGINT, signal.SIGTERM):
            signal.signal(normal_end, server.handle_exit)
        secret = (
            f"Add and manage blogs at this secret link: {publisher.url or url}?view=manage#key={owner.key}"
        )
        # In one write, since a script may stop reading after the first line.
        print(f"Serving on {url} (Ctrl-C stops it)\n{secret}\n", end="", flush=True)
        if args.open is not None:
            _open_in_browser(url, args.open, owner.ticket())
        gc.freeze()
        gc.set_threshold(OBJECTS_A_COLLECTION)
        server.run([listener])


def _owner_key() -> str:
    key = os.environ.get("BLOGSPIDER_OWNER_KEY", "").strip()
    if key and not re.fullmatch(r"[\w.~-]{16,200}", key, re.ASCII):
        raise BadInput("BLOGSPIDER_OWNER_KEY takes 16 to 200 letters, digits, dots, hyphens and underscores.")
    return key


def _warm_up(config: Config) -> None:
    """Start the local engine and load the analyser. If that fails the page says why, so serve it anyway."""
    try:
        Searcher(open_store(config, write=False, timeout=ENGINE_SECONDS)).blogs(Search("블로그 blog"))
    except BlogspiderError as error:
        print(printable(str(error)), file=sys.stderr)


def _open_in_browser(url: str, query: str, ticket: str) -> None:
    address = f"{url}?q={quote(query, safe='', errors='replace')}" if query else url
    print(f"Opening {address}", flush=True)
    # A browser that runs in the terminal does not return until it is closed.
    Thread(target=webbrowser.open, args=[f"{address}#key={ticket}"], daemon=True).start()


def reopen(config: Config) -> Store:
    """Unlike a command, a web request never installs or starts an engine, nor waits for an upgrade."""
    if engine_is_stopped(config):
        raise EngineStopped
    if not (config.cluster.url or LocalNode(config.home).has_been_started()):
        raise NothingIndexed
    store = attach(config, ENGINE_SECONDS)
    schema.require(store)
    return store
