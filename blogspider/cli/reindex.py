"""`blogspider reindex`: build new indices beside the live ones, rank them, and switch."""

import argparse
from pathlib import Path

from blogspider import repository
from blogspider.config import Config
from blogspider.crawl import removal
from blogspider.crawl.locks import reindex_lease, switch_lease
from blogspider.engine import attach
from blogspider.engine.node import LocalNode
from blogspider.errors import BadInput, NothingIndexed
from blogspider.index import schema
from blogspider.index.lease import lease
from blogspider.index.lookup import HAS_POSTS
from blogspider.launch import launch
from blogspider.repository.reader import archives
from blogspider.repository.rewriting import offsets_lock
from blogspider.repository.wrong_clock import note_future_files
from blogspider.spiders.archive import ArchiveSpider
from blogspider.terminal import counted
from blogspider.text import models
from rank_jobs.run import run_all
from rank_jobs.verdicts import keep_hidden_copies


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
    folder = repository.folder(config)
    imports = [file for path in args.warcs for file in _archives_in(path)]
    store = attach(config) if imports or archives(folder) or _may_have_indices(config) else None
    if store is None or not (imports or archives(folder) or schema.live_indices(store)):
        raise NothingIndexed(f"There are no archives in {folder} to rebuild from.")
    schema.prepare_kept(store)
    with reindex_lease(store), offsets_lock(folder, wait=True):
        note_future_files(folder)
        schema.drop_staged(store)  # Left by a reindex that was killed.
        try:
            spider = launch(
                ArchiveSpider, {}, live=store, folder=folder, imports=imports, allow_loss=args.allow_loss
            )
            keep_hidden_copies(store, spider.staging)
            model = config.encoding.model  # A rebuild downloads nothing.
            has_model = model != models.NO_MODEL and models.local_folder(model) is not None
            run_all(spider.staging, config, full=True, encode=has_model)
            spider.staging.refresh(*spider.staging.staged)
            with switch_lease(store), lease(store, "rank", lambda holder: None):
                schema.switch(store, spider.staging)
                removal.align_indices(store)  # A verdict may have been given meanwhile.
        finally:
            schema.drop_staged(store)
    removal.carry_out(store, folder)
    run_all(store, config, encode=False)
    blogs = store.count("blogs", HAS_POSTS)
    print(
        f"Rebuilt {counted(store.count('posts'), 'post')} from {counted(blogs, 'blog')}, and switched over."
    )


def _may_have_indices(config: Config) -> bool:
    """A home in which no page was ever fetched still has verdicts and failing seeds to carry over."""
    return bool(config.cluster.url) or LocalNode(config.home).has_been_started()


def _archives_in(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}.")
    if not (found := archives(path) if path.is_dir() else [path]):
        raise BadInput(f"The folder {path} holds no .warc or .warc.gz files.")
    return found
