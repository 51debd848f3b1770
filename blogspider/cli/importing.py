"""`blogspider import`: posts from a file or a pack, through the pipelines, then ranked."""

import argparse
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from blogspider.cli.early_ranking import CrawlRanking
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput, BlogspiderError
from blogspider.launch import launch
from blogspider.model.problems import FetchFailed
from blogspider.seeds import web_address
from blogspider.sharing.batch import Batch
from blogspider.spiders.files import FilesSpider
from blogspider.spiders.importing import ImportSpider
from blogspider.terminal import counted, say

FAILURES_SHOWN = 10
DOWNLOADING = {"ROBOTSTXT_OBEY": False, "DOWNLOAD_TIMEOUT": 1800, "DOWNLOAD_MAXSIZE": 500_000_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a pack, JSON Lines or CSV, compressed or not, as a file or an address"
    )


def run(args: argparse.Namespace, config: Config) -> None:
    with closing(_read(args.file)) as batch:  # A wrong file is refused before an engine is started.
        for remark in batch.remarks():
            say(remark)
        store = open_store(config, write=True)
        ranking = CrawlRanking(store, config, on_ranked=say)
        spider = launch(ImportSpider, {}, batch=batch)
    stats = spider.crawler.stats.get_stats()
    new, edited = (stats.get(f"blogspider/posts/{name}", 0) for name in ("new", "edited"))
    read = f"{counted(batch.posts, 'post')} of {counted(len(batch.blogs), 'blog')}"
    print(f"Read {read}: {new:,} new, {edited:,} edited.", flush=True)
    for reason, posts in (+spider.left_out).most_common():
        say(f"Left out {counted(posts, 'post')} {reason}.")
    print(ranking.finish())
    if spider.failures:
        lines = [f"  {key}: {why}" for key, why in spider.failures.items()][:FAILURES_SHOWN]
        raise BlogspiderError(
            "\n".join([f"{counted(len(spider.failures), 'blog')} could not be imported whole:", *lines])
        )
    refresh = ", and `blogspider refresh` to follow the feeds" if batch.is_pack else ""
    say(f"Next: `blogspider search TOPIC` or `blogspider serve`{refresh}.")


def _read(source: str) -> Batch:
    if not re.match("https?://", source, re.IGNORECASE):
        return Batch(Path(source).expanduser(), source)
    if not (url := web_address(source)):
        raise BadInput("That is not a usable http or https address.")
    name = url.partition("?")[0]  # The query may be a key to the file.
    with TemporaryDirectory() as folder:
        say(f"Downloading {name}")
        answer = launch(FilesSpider, DOWNLOADING, urls=[url]).answers[url]
        if isinstance(answer, FetchFailed):
            raise BlogspiderError(f"The address {name} {answer}.")
        (path := Path(folder, "download")).write_bytes(answer.body)
        return Batch(path, name, is_download=True)
