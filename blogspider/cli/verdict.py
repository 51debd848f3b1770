"""`blogspider allow|block|remove`: the user's verdict on a blog."""

import argparse
import sys

from blogspider import repository
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index import verdicts
from blogspider.index.lookup import find_blog
from blogspider.index.store import Store
from blogspider.model.clock import now_iso
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key
from blogspider.repository.writer import RepositoryWriter
from blogspider.seeds import web_address
from blogspider.terminal import printable
from rank_jobs.run import run_all
from rank_jobs.verdicts import apply_verdicts

OUTCOMES = {
    "allow": "is allowed: it is shown, whatever the rank jobs conclude.",
    "block": "is blocked: it is kept out of the results.",
    "remove": "is removed: its posts are deleted, and it will not be crawled.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("blog", metavar="BLOG", help="the address of the blog, or of one of its posts")
    parser.add_argument("--undo", action="store_true", help="withdraw your verdict on the blog")


def run(args: argparse.Namespace, config: Config) -> None:
    if not (address := web_address(args.blog)):
        raise BadInput(f'"{args.blog}" is not the address of a blog, such as https://blog.example/.')
    store = open_store(config, write=True)
    blog = find_blog(store, address) or {"key": url_key(address), "url": address}
    archive = RepositoryWriter(repository.folder(config))
    if args.undo:
        if not (withdrawn := verdicts.withdraw(store, blog["key"])):
            raise BadInput(f"You have given no verdict on {blog['url']}.")
        for key in withdrawn:
            archive.add_verdict(f"https://{key}", repository.WITHDRAWN, now_iso())
        outcome = "is judged by the rank jobs again."
    else:
        if args.command == "remove" and not _surely_names(store, address, blog):
            raise BadInput(
                f"{address} is no known page of {blog['url']}. To remove that blog, name its home."
            )
        archive.add_verdict(blog["url"], args.command, now_iso())
        verdicts.decide(store, blog["key"], blog["url"], args.command)
        outcome = OUTCOMES[args.command]
    apply_verdicts(store, [blog["key"]])
    if not blog.get("post_count") and args.command != "remove":
        outcome += " It has no posts in the index, so this shows once it is crawled."
    print(printable(f"{blog['url']} {outcome}"), flush=True)
    # The verdict also decides whose anchor text counts, and which of two copies is the original.
    run_all(store, config, report=lambda line: print(line, file=sys.stderr))


def _surely_names(store: Store, address: str, blog: Json) -> bool:
    """An unknown path may be another blog on the same host, and deleting the wrong one costs a crawl."""
    key = url_key(address)
    if key in (blog["key"], site_of(blog["url"]), url_key(blog.get("feed_url") or "")):
        return True
    store.refresh("posts")
    return (
        store.count("posts", {"bool": {"should": [{"term": {"key": key}}, {"term": {"aliases": key}}]}}) > 0
    )
