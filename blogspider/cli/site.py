"""`blogspider export site DIR`"""

import argparse
import os
from pathlib import Path

from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.lookup import SHOWN
from blogspider.index.store import Store
from blogspider.terminal import counted, printable, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or that of an earlier export")
    parser.add_argument("--url", default="", help="where it will be published; default BLOGSPIDER_SITE_URL")
    parser.add_argument("--language", choices=["en", "ko"], help="of its texts; default that of most blogs")
    parser.add_argument(
        "--private", action="store_true", help="for an intranet: keep private networks' blogs, and all feeds"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    # The other exports start faster without these.
    from blogspider.sharing.packs import public_feeds
    from search_ui.directory.building import build
    from search_ui.directory.edits import FILE, Edits
    from search_ui.publisher import Publisher
    from search_ui.search import Searcher
    from search_ui.search.blogs import progress_or_ranked
    from search_ui.site.folder import has_export, write_site
    from search_ui.site.pages import Site

    folder: Path = args.folder.expanduser()
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise BadInput(f"Cannot write to {args.folder}. Name a folder that you may write to.")
    publisher = Publisher.from_env(os.environ | ({"BLOGSPIDER_SITE_URL": args.url} if args.url else {}))
    edits = Edits.read(config.home)
    store = open_store(config, write=False)
    store.refresh("posts", "blogs")
    if not has_export(folder) or store.count("posts"):  # An earlier export must lose its last blog too.
        progress_or_ranked(store)
    directory = build(store, Searcher(store), edits)
    for name in directory.unmatched:
        say(f"{FILE}: {name} changes nothing: no topic or group is called so, or no blog fits it.")

    every_feed = _feeds(store)
    feeds = every_feed if args.private else public_feeds(store)
    if private := len(every_feed.keys() - feeds.keys()):
        say(f"Left out {counted(private, 'blog')} on a private network. For an intranet, add --private.")
    is_korean = 2 * store.count("topics", {"term": {"language": "ko"}}) > store.count("topics")
    site = Site(store, directory, feeds, publisher, args.language or ("ko" if is_korean else "en"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        size = write_site(folder, site.files())
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    held = f"{counted(len(list(site.directory.topics())), 'topic')} and {counted(len(site.blogs), 'blog')}"
    print(printable(f"Wrote {folder / 'index.html'}: {held}, in {size / 1e6:,.1f} MB."))
    if not publisher.url:
        say(
            "Search engines need whole addresses in the sitemap. Give them with --url https://example.org/blogs/"
        )


def _feeds(store: Store) -> dict[str, str | None]:
    hits = store.scan("blogs", SHOWN, ["key", "feed_url"])
    return {hit["_source"]["key"]: hit["_source"].get("feed_url") for hit in hits}
