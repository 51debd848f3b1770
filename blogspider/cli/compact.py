"""`blogspider compact`: shrink the repository to what a rebuild still needs."""

import argparse
import asyncio
from contextlib import closing
from pathlib import Path

from blogspider import repository
from blogspider.config import Config, read_settings
from blogspider.crawl import removal
from blogspider.crawl.limits import Limits
from blogspider.crawl.locks import reindex_lease
from blogspider.engine import open_store
from blogspider.errors import BlogspiderError
from blogspider.rebuild.compaction import compact
from blogspider.repository.reader import archives
from blogspider.repository.rewriting import offsets_lock
from blogspider.repository.to_do import ToDoList
from blogspider.repository.wrong_clock import note_future_files
from blogspider.terminal import counted
from blogspider.workers import ProcessPool, WorkerFailed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Earlier versions of pages are lost for good. The indices do not change."


def run(args: argparse.Namespace, config: Config) -> None:
    store, folder = open_store(config, write=False), repository.folder(config)
    before, processes = _megabytes(folder), read_settings(Limits, "BLOGSPIDER_CRAWL_").processes
    with reindex_lease(store), offsets_lock(folder, wait=True), closing(ProcessPool(processes)) as workers:
        note_future_files(folder)
        try:
            dropped = asyncio.run(compact(workers, folder))
        except WorkerFailed as error:
            raise BlogspiderError(f"Nothing was dropped: {str(error).splitlines()[-1]}") from None
    with ToDoList(folder) as to_do:
        removal.carry_out(store, to_do)
    print(f"Dropped {counted(dropped, 'record')}: from {before:,.1f} MB to {_megabytes(folder):,.1f} MB.")


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in archives(folder)) / 1e6
