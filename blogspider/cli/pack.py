"""`blogspider export pack FILE`"""

import argparse
import os
from pathlib import Path

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.terminal import counted, printable, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="such as blogs.pack")
    parser.add_argument(
        "--query", metavar="Q", action="append", help="only the blogs that fit this search; may be repeated"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    from blogspider.sharing.packs import write_pack  # The other exports start faster without it.

    path: Path = args.file.expanduser().resolve()
    if (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
        raise BadInput(f"Cannot write {args.file}. Name a file in a folder that you may write to.")
    store = open_store(config, write=False)
    store.refresh("posts", "blogs", "links")
    only = _fitting(store, args.query) if args.query else None
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with unfinished.open("xb") as file:
            counts = write_pack(store, file, only)
        if counts["private"]:
            say(f"Left out {counted(counts['private'], 'blog')} on a private network.")
        if not counts["post"]:
            raise BadInput(f"There is no blog to pack{' that fits the query' if args.query else ''}.")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    held = ", ".join(counted(counts[kind], kind) for kind in ("blog", "post", "link"))
    print(printable(f"Wrote {args.file}: {held}, in {path.stat().st_size / 1e6:,.2f} MB."))


def _fitting(store: Store, queries: list[str]) -> set[str]:
    from search_ui.search import Searcher
    from search_ui.search.results import MAX_DEPTH

    keys: set[str] = set()
    for query in queries:
        found = Searcher(store).fitting([query])
        keys.update(blog.key for blog in found)
        if len(found) >= MAX_DEPTH:
            say(f"Only the best {MAX_DEPTH:,} blogs for {query} are taken.")
    return keys
