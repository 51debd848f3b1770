"""`blogspider allow|block|remove`: the user's verdict on blogs, or on one post."""

import argparse
import shlex
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from blogspider import repository
from blogspider.cli.unfinished import show_verdicts
from blogspider.config import Config
from blogspider.crawl import removal
from blogspider.crawl.locks import is_crawling, switch_lease
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.events import Decided, record, tell
from blogspider.index import verdicts
from blogspider.index.blogs import scan_blogs
from blogspider.index.lookup import find_blog, find_post, names_blog
from blogspider.index.store import Store
from blogspider.model.clock import now_iso
from blogspider.model.urls import site_of, url_key
from blogspider.model.verdicts import Ruling, Verdict, command_of, text_key
from blogspider.repository import NoteKind, json_note, verdict_note
from blogspider.repository.to_do import Chore, ToDoList
from blogspider.repository.writer import RepositoryWriter
from blogspider.seeds import web_address
from blogspider.terminal import counted, printable, say
from rank_jobs.run import run_all
from rank_jobs.trust.publishing import verdicts_lease
from rank_jobs.verdicts import apply_verdicts, known_copies, mirrored_posts

PAST = {"allow": "allowed", "block": "blocked", "spam": "blocked as spam", "remove": "removed"}
EFFECTS = {
    "allow": "it is shown, whatever the rank jobs conclude",
    "block": "it is kept out of the results",
    "spam": "it is kept out of the results, and counts against the sites that work with it",
}


class Decision(NamedTuple):
    verdicts: list[Verdict]  # To give or to withdraw.
    message: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("addresses", metavar="BLOG", nargs="+", help="the address of a blog or of its feed")
    parser.add_argument("--undo", action="store_true", help="withdraw this verdict")
    if parser.prog.endswith("block"):
        parser.add_argument(
            "--spam", action="store_true", help="it is spam: distrust the sites that work with it too"
        )
    if parser.prog.endswith("remove"):
        parser.add_argument(
            "--post", action="store_true", help="the addresses are posts: take down only those"
        )


def run(args: argparse.Namespace, config: Config) -> None:
    for typed in args.addresses:
        if not web_address(typed):
            raise BadInput(f'"{typed}" is not the address of a blog, such as https://blog.example/.')
    store = open_store(config, write=True)
    with ToDoList(repository.folder(config)) as to_do:
        with switch_lease(store), verdicts_lease(store):
            store.refresh("blogs", "posts", "verdicts")
            decisions = [_decide(store, typed, args) for typed in args.addresses]  # All are checked first.
            given = [verdict for decision in decisions for verdict in decision.verdicts]
            with _uninterrupted():
                _put_into_effect(store, to_do, given, undo=args.undo)
        if args.command == "remove" and not args.undo and is_crawling(store):
            time.sleep(2 * removal.HEEDED_EVERY_SECONDS)  # Until it has heard, and stores no more.
        if not removal.carry_out(store, to_do):
            say("A reindex or a compaction is using the repository, and will erase the pages from it.")
    record(Decided())
    print(*(printable(decision.message) for decision in decisions), sep="\n", flush=True)
    # A verdict also decides whose anchor text counts, and which of two copies is the original.
    run_all(store, config, encode=False, report=tell)


def _decide(store: Store, typed: str, args: argparse.Namespace) -> Decision:
    address = web_address(typed) or typed
    whole = (
        f"{address}#{typed.partition('#')[2].strip()}" if "#" in typed else address
    )  # Posts can share a page.
    if getattr(args, "post", False):
        return _put_back(store, whole) if args.undo else _take_down(store, whole)
    if args.command == "remove" and not args.undo:
        _make_sure_of_a_blog(store, whole)
    if args.undo:
        return _withdraw(store, address, args.command)
    return _rule(store, address, "spam" if getattr(args, "spam", False) else args.command)


def _make_sure_of_a_blog(store: Store, address: str) -> None:
    """Erasing cannot be undone, so the address must name one whole blog and nothing else."""
    blog, post = find_blog(store, address), find_post(store, address)
    if blog and (post or not names_blog(address, blog)):
        raise BadInput(
            f"{address} is {'a post' if post else 'no known page'} of {blog['url']}, "
            "so nothing was removed. To remove\n"
            f"  one post:       blogspider remove --post {shlex.quote(address)}\n"
            f"  the whole blog: blogspider remove {shlex.quote(blog['url'])}"
        )
    if blog is None and (
        held := [each.state.url for each in scan_blogs(store, {"term": {"site": url_key(address)}})]
    ):
        raise BadInput(
            f"{address} holds several blogs, so nothing was removed. Name each: {' '.join(sorted(held)[:10])}"
        )


def _rule(store: Store, address: str, ruling: Ruling) -> Decision:
    blog = find_blog(store, address)
    url, posts = (blog["url"], blog.get("post_count", 0)) if blog else (address, 0)
    is_removed = verdicts.read_removals(store).covers(url_key(url))
    if is_removed and command_of(ruling) == "block":
        return Decision([], f"{url} stays removed, which already keeps it out of the results.")
    if is_removed and ruling == "allow":
        message = f"{url} is allowed. That lifts its removal, so it may be crawled again."
    elif ruling != "remove":
        later = "" if posts else " It has no posts in the index, so this shows once it is crawled."
        message = f"{url} is {PAST[ruling]}: {EFFECTS[ruling]}.{later}"
    elif posts:
        message = f"{url} is removed: {counted(posts, 'post')} erased, and it will not be crawled."
    else:
        message = f"{url} has no posts in the index: is the address right? It will not be crawled."
    return Decision([Verdict(url_key(url), url, ruling, now_iso())], message)


def _withdraw(store: Store, address: str, ruling: Ruling) -> Decision:
    blog = find_blog(store, address)
    own = [
        each for each in verdicts.all_verdicts(store) if each.key == url_key(address) and not each.is_on_post
    ]
    url = (
        blog["url"]
        if blog and not (own and ruling == "remove" and not names_blog(address, blog))
        else address
    )
    if not (given := verdicts.verdicts_behind(store, url_key(url))):
        raise BadInput(f"You have given no verdict on {url}.")
    standing = verdicts.verdict_on(store, url_key(url)) or given[-1].verdict
    if command_of(standing) != ruling:
        raise BadInput(
            f"{url} is {PAST[standing]}, not {PAST[ruling]}. "
            f"To undo that: blogspider {command_of(standing)} --undo {shlex.quote(url)}"
        )
    given = [each for each in given if each.verdict != "remove" or ruling == "remove"]
    return Decision(given, f"{url} is judged by the rank jobs again.")


def _take_down(store: Store, address: str) -> Decision:
    blog, post = find_blog(store, address), find_post(store, address)
    if post is None and (url_key(address) == site_of(address) or (blog and names_blog(address, blog))):
        raise BadInput(f"{address} is a whole blog, not a post. To remove it, leave out --post.")
    if post is None:
        key = "".join((url_key(address), *address.partition("#")[1:]))
        message = f"{address} is no indexed post: is the address right? It will not be crawled."
        return Decision([Verdict(key, address, "remove_post", now_iso())], message)
    copies = mirrored_posts(store, post["blog"], post["key"])
    keys = {post["key"], *post["aliases"], *copies, text_key(post["blog"], post["text"], post["published"])}
    given = [Verdict(key, post["url"], "remove_post", now_iso()) for key in keys if key]
    where = f", also at {counted(len(copies), 'mirror page')}" if copies else ""
    return Decision(given, f"{post['url']} is taken down{where}: it is erased, and will not be crawled.")


def _put_back(store: Store, address: str) -> Decision:
    on_posts = [each for each in verdicts.all_verdicts(store) if each.is_on_post]
    urls = {each.url for each in on_posts if each.url == address or each.key == url_key(address)}
    if not urls:
        raise BadInput(f"You have not taken down {address}.")
    message = f"{address} may be crawled again, which `blogspider run` with that address does now."
    return Decision([each for each in on_posts if each.url in urls], message)


def _put_into_effect(store: Store, to_do: ToDoList, given: list[Verdict], *, undo: bool) -> None:
    """What hides a blog acts before it is recorded, and what shows one after. So a kill exposes nothing."""
    rulings = {each.key: each.verdict for each in given if each.verdict != "remove_post"}
    to_do.add(Chore.SHOW, rulings)
    removal.before_writing(store, to_do)
    if hiding := {key: ruling for key, ruling in rulings.items() if (ruling == "allow") == undo}:
        standing = verdicts.read_verdicts(store)
        intended = {key: standing[key] for key in standing.keys() - hiding} if undo else standing | hiding
        apply_verdicts(store, intended, hiding)
    writer = RepositoryWriter(to_do.folder)
    removed = {key for key, ruling in rulings.items() if ruling == "remove" and not undo}
    for url, copy in known_copies(store).items() if removed else ():
        if copy.hides and url_key(copy.original or "") in removed:  # The evidence for that is about to go.
            writer.add_note(url, json_note(NoteKind.COPY, copy))
    for each in given:
        writer.add_note(each.url, verdict_note(each, undo=undo))
    (verdicts.withdraw if undo else verdicts.record)(store, given)
    show_verdicts(store, to_do)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits for the moment that a verdict takes, so that no later command has to finish it."""
    heard: list[int] = []
    handlers = {
        n: signal.signal(n, lambda number, _: heard.append(number)) for n in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if heard:
        raise KeyboardInterrupt
