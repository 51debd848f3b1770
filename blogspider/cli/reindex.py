"""`blogspider reindex`: build new indices beside the live ones, rank them, and switch."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from blogspider import repository
from blogspider.config import Config, read_settings
from blogspider.crawl.exclusion import reindex_lease
from blogspider.crawl.limits import Limits
from blogspider.crawl.workers import Workers
from blogspider.engine import attach
from blogspider.errors import BadInput, BlogspiderError, NothingIndexed
from blogspider.index import schema
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.reindex import rebuild
from blogspider.reindex.catalogue import by_blog, catalogue
from blogspider.reindex.importing import import_entries
from blogspider.reindex.verdicts import removed_keys, restore_verdicts
from blogspider.repository.reader import archives
from blogspider.terminal import counted
from rank_jobs.run import run_all


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "warcs",
        metavar="WARC",
        nargs="*",
        type=Path,
        help="files or folders to copy into the repository first",
    )
    parser.add_argument(
        "--allow-loss",
        action="store_true",
        help="switch even if indexed posts are missing from the repository",
    )


def run(args: argparse.Namespace, config: Config) -> None:
    imports = [file for path in args.warcs for file in _archives_in(path)]
    if not imports and not archives(repository.folder(config)):
        raise NothingIndexed(f"There are no archives in {repository.folder(config)} to rebuild from.")
    store = attach(config)
    schema.prepare_kept(store)
    with reindex_lease(store):
        schema.drop_staged(store)  # Left by a reindex that was killed.
        try:
            staging = asyncio.run(_build(store, config, imports, args.allow_loss))
            run_all(staging, config, full=True)
            staging.refresh(*staging.staged)
            schema.switch(store, staging)
        finally:
            schema.drop_staged(store)
    run_all(store, config)  # A verdict may have been given meanwhile.
    blogs = store.count("blogs", HAS_POSTS)
    print(
        f"Rebuilt {counted(store.count('posts'), 'post')} from {counted(blogs, 'blog')}, and switched over."
    )


async def _build(store: Store, config: Config, imports: Sequence[Path], allow_loss: bool) -> Store:
    folder = repository.folder(config)
    async with Workers(read_settings(Limits, "BLOGSPIDER_CRAWL_").processes) as workers:
        entries, damaged = await catalogue(workers, archives(folder))
        if imports:
            offered = await catalogue(workers, imports)
            if not offered.entries:
                raise BadInput("No HTTP answers were found in those files.")
            copied = await import_entries(workers, folder, offered.entries, entries)
            _say(
                f"Imported {copied:,} of {counted(len(offered.entries), 'answer')}: those that are new pages."
            )
            entries, damaged = (await catalogue(workers, archives(folder))).entries, damaged + offered.damaged
        if damaged:
            _say(f"Skipped {counted(damaged, 'damaged record')}.")
        archived, live = by_blog(entries), schema.live_indices(store)
        if "posts" in live and not allow_loss and (lost := rebuild.unarchived_posts(store, archived)):
            raise BlogspiderError(
                f"Nothing was changed: the rebuild would lose {counted(len(lost), 'indexed post')} "
                f"that {folder} does not hold, such as {lost[0]}\n"
                "If other workers crawled them, name their repository folders after `reindex`. "
                "To give the posts up, add --allow-loss."
            )
        states = rebuild.crawl_states(store) if "blogs" in live else {}
        if restored := restore_verdicts(store, entries, states):
            _say(f"Restored {counted(restored, 'verdict')} from the repository.")
        removed = removed_keys(store)
        staging, done = schema.stage(store), count(1)

        def on_blog() -> None:
            if (number := next(done)) % 100 == 0:
                _say(f"Rebuilding: {number:,}/{len(archived):,} blogs")

        await rebuild.rebuild(workers, staging, archived, states, removed, on_blog)
    return staging


def _archives_in(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}.")
    if not (found := archives(path) if path.is_dir() else [path]):
        raise BadInput(f"The folder {path} holds no .warc or .warc.gz files.")
    return found


def _say(line: str) -> None:
    print(line, file=sys.stderr)
