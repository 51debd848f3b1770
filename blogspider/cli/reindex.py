"""`blogspider reindex`: build new indices beside the live ones, rank them, and switch."""

import argparse
import asyncio
import shlex
from contextlib import closing
from pathlib import Path

from blogspider import repository
from blogspider.config import Config, read_settings
from blogspider.crawl import removal
from blogspider.crawl.commit import WHOLE_BLOG, Receipt
from blogspider.crawl.limits import Limits
from blogspider.crawl.locks import reindex_lease, switch_lease
from blogspider.engine import attach
from blogspider.engine.node import LocalNode
from blogspider.errors import BadInput, BlogspiderError, NothingIndexed
from blogspider.index import schema
from blogspider.index.lease import lease
from blogspider.index.lookup import HAS_POSTS
from blogspider.index.store import Store
from blogspider.index.verdicts import all_verdicts, read_verdicts
from blogspider.launch import launch
from blogspider.model.verdicts import Verdict
from blogspider.rebuild.survey import Survey
from blogspider.repository.reader import archives
from blogspider.repository.rewriting import offsets_lock
from blogspider.repository.to_do import ToDoList
from blogspider.spiders.archive import ArchiveSpider
from blogspider.terminal import counted, printable
from blogspider.text import models
from blogspider.workers import ProcessPool, WorkerFailed
from rank_jobs.run import run_all
from rank_jobs.verdicts import apply_verdicts, keep_hidden_copies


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
    parser.add_argument(
        "--same-collection",
        action="store_true",
        help="the files are your own workers', from a release that did not record that",
    )


def run(args: argparse.Namespace, config: Config) -> None:
    folder = repository.folder(config)
    imports = [file for path in args.warcs for file in _archives_in(path)]
    store = attach(config) if imports or archives(folder) or _may_have_indices(config) else None
    if store is None or not (imports or archives(folder) or schema.live_indices(store)):
        raise NothingIndexed(f"There are no archives in {folder} to rebuild from.")
    schema.prepare_kept(store)
    with ToDoList(folder) as to_do:
        with reindex_lease(store), offsets_lock(folder, wait=True):
            removal.before_writing(store, to_do)
            schema.drop_staged(store)  # Left by a reindex that was killed.
            try:
                survey = Survey(
                    store, to_do, allow_loss=args.allow_loss, same_collection=args.same_collection
                )
                _take(survey, imports)
                staging = schema.stage(store)
                spider = launch(ArchiveSpider, {}, survey=survey, staging=staging, folder=folder)
                if {"blogs", "pages"} & set(spider.services.rejected.values()) and not args.allow_loss:
                    raise BlogspiderError(
                        "Nothing was changed, since the engine rejected the documents above."
                    )
                troubled = _troubled_blogs(survey, spider.receipts)
                keep_hidden_copies(store, staging, survey.copies)
                _rank_and_switch(store, staging, config)
            finally:
                schema.drop_staged(store)
        removal.carry_out(store, to_do)
    run_all(store, config, encode=False)
    blogs = store.count("blogs", HAS_POSTS)
    print(
        f"Rebuilt {counted(store.count('posts'), 'post')} from {counted(blogs, 'blog')}, and switched over."
    )
    if commands := sorted(set(map(_command_for, survey.foreign_verdicts))):
        print("These verdicts are from another collection, so they were not applied. To adopt one:")
        print(*(f"  {printable(command)}" for command in commands), sep="\n")
    if troubled:
        raise BlogspiderError(
            "\n".join([f"{counted(len(troubled), 'blog')} could not be rebuilt whole:", *troubled[:10]])
        )


def _rank_and_switch(store: Store, staging: Store, config: Config) -> None:
    model, before = config.encoding.model, set(all_verdicts(store))
    has_model = model != models.NO_MODEL and models.local_folder(model) is not None  # Nothing is downloaded.
    run_all(staging, config, full=True, encode=has_model)
    with switch_lease(store), lease(store, "rank", lambda holder: None):
        removal.align_indices(staging)  # Verdicts that were given meanwhile hold from the first moment.
        changed = before ^ set(all_verdicts(store))
        apply_verdicts(staging, read_verdicts(store), (each.key for each in changed))
        staging.refresh(*staging.staged)
        schema.switch(store, staging)


def _command_for(verdict: Verdict) -> str:
    words = {"spam": "block --spam", "remove_post": "remove --post"}.get(verdict.verdict, verdict.verdict)
    return f"blogspider {words} {shlex.quote(verdict.url)}"


def _take(survey: Survey, imports: list[Path]) -> None:
    with closing(ProcessPool(read_settings(Limits, "BLOGSPIDER_CRAWL_").processes)) as pool:
        try:
            asyncio.run(survey.take(pool, imports))
        except WorkerFailed as error:
            raise BlogspiderError(f"The rebuild failed: {str(error).splitlines()[-1]}") from None


def _troubled_blogs(survey: Survey, receipts: dict[str, Receipt]) -> list[str]:
    """A line on each blog that was not rebuilt whole. Raises if switching would lose what is indexed now."""
    troubled = []
    for key in survey.blog_keys:
        receipt = receipts.get(key)
        failures = (
            receipt.failures if receipt else {WHOLE_BLOG: "A spider middleware failed, or dropped its items."}
        )
        is_at_stake = failures and survey.has_live_posts and key in survey.known and not survey.allow_loss
        if is_at_stake and (WHOLE_BLOG in failures or survey.live.get_many("posts", failures, ["key"])):
            raise BlogspiderError(
                f"Nothing was changed, since the rebuild would lose some of {key}. "
                + next(iter(failures.values()))
            )
        if receipt is None or receipt.failure or (receipt.state.is_behind and not receipt.state.page_count):
            troubled.append(f"  {key}: {receipt.state.problem if receipt else failures[WHOLE_BLOG]}")
    return troubled


def _may_have_indices(config: Config) -> bool:
    """A home in which no page was ever fetched still has verdicts and failing seeds to carry over."""
    return bool(config.cluster.url) or LocalNode(config.home).has_been_started()


def _archives_in(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"There is no file or folder {path}.")
    if not (found := archives(path) if path.is_dir() else [path]):
        raise BadInput(f"The folder {path} holds no .warc or .warc.gz files.")
    return found
