"""`blogspider status`: the collection in numbers, or one blog in plain words."""

import argparse
import json
from collections.abc import Iterator

import msgspec

from blogspider.cli.overview import overview
from blogspider.config import Config
from blogspider.engine import open_store
from blogspider.errors import BadInput
from blogspider.index.lookup import find_blog, find_post, names_blog
from blogspider.index.progress import read_progress
from blogspider.index.store import Store
from blogspider.index.verdicts import read_verdicts, verdict_on
from blogspider.model.blog_state import State
from blogspider.model.clock import local
from blogspider.model.problems import phrase
from blogspider.model.records import Json
from blogspider.model.urls import site_of, url_key
from blogspider.model.visibility import ABSENT
from blogspider.terminal import counted, printable

JSON_FIELDS = (
    *("url", "title", "state", "post_count", "partly_read", "problem", "failures", "moved_to"),
    *(
        "checked_at",
        "next_check",
        "verdict",
        "hidden",
        "weight",
        "spam_reasons",
        "mirror_of",
        "injected_posts",
        "unreachable_since",
    ),
)
VERDICTS = {
    "allow": "You allowed it, so it is shown whatever the rank jobs conclude.",
    "block": "You blocked it, so it is kept out of the results.",
    "spam": "You blocked it as spam, so it is kept out and counts against the sites that work with it.",
    "remove": "You removed it, so its posts are erased and it is not crawled.",
}
BUDGETS = {
    "posts": "The budget of posts a blog stopped its crawl. Raise it with --max-posts.",
    "pages": "The budget of pages a blog stopped its crawl. It grows with --max-posts.",
    "time": "The budget of hours a blog stopped its crawl. Raise it with BLOGSPIDER_CRAWL_MAX_HOURS.",
    "barren": "Its crawl stopped after a long run of pages without a post.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "blog", metavar="BLOG", nargs="?", help="the address of a blog, or of its feed or a post"
    )
    parser.add_argument("--json", action="store_true", help="the counts and disk use, or the blog's state")


def run(args: argparse.Namespace, config: Config) -> None:
    store = open_store(config, write=False)
    store.refresh("blogs", "posts", "pages", "links")
    if args.json:
        facts = _blog_facts(store, args.blog) if args.blog else msgspec.to_builtins(overview(store, config))
        print(json.dumps(facts))
        return
    for line in _one_blog(store, args.blog) if args.blog else overview(store, config).lines():
        print(printable(line))


def _blog_facts(store: Store, address: str) -> Json:
    if (blog := find_blog(store, address)) is None:
        raise BadInput(why_unknown(store, address))
    return {name: blog.get(name) for name in JSON_FIELDS}


def _one_blog(store: Store, address: str) -> Iterator[str]:
    blog = find_blog(store, address)
    verdict = verdict_on(store, blog["key"]) if blog else read_verdicts(store).get(url_key(address))
    if blog is None and verdict is None:
        raise BadInput(why_unknown(store, address))
    if blog and not names_blog(address, blog):
        what = "an indexed post" if find_post(store, address) else "not an indexed post"
        yield f"{address} is {what}; `blogspider inspect` tells more. The rest is about its blog."
    blog = blog or {"url": address, "key": url_key(address)}
    yield f"{blog['title']} ({blog['url']})" if blog.get("title") else blog["url"]
    if verdict:
        yield VERDICTS[verdict]
    if blog.get("state") == State.MOVED:
        yield f"It has moved to {blog['moved_to']}"
    elif blog.get("state") == State.REMOVED:
        if blog.get("next_check"):
            yield "You lifted its removal, so the next refresh crawls it again."
    elif blog.get("state"):
        yield from _crawl_lines(blog)
        yield from _page_lines(store, blog["key"])
        yield from _judgment_lines(blog, is_crawling=read_progress(store) is not None)


def why_unknown(store: Store, address: str) -> str:
    linking = store.count("links", {"term": {"target_site": site_of(address)}})
    cause = (
        "Crawled blogs link to it, but discovery left it (depth, budget, nofollow, or not a blog host)"
        if linking
        else "It was not a seed, and no crawled blog links to it"
    )
    return f"{address} has not been crawled. {cause}. Add it with `blogspider run ADDRESS`."


def _crawl_lines(blog: Json) -> Iterator[str]:
    if posts := blog.get("post_count"):
        span = (
            f", from {blog['first_post'][:10]} to {blog['last_post'][:10]}" if blog.get("last_post") else ""
        )
        yield f"Indexed: {counted(posts, 'post')}{span}."
        yield (
            f"Feed: {blog['feed_url']}"
            if blog.get("feed_url")
            else "It has no feed, so its pages are revisited."
        )
    else:
        yield "It is not in the results, because it has no indexed posts."
    if posts and blog.get("partly_read"):
        how = " `blogspider run` with its address reads the rest." if blog.get("shallow") else ""
        yield f"It is only partly read, so it may have more posts than these.{how}"
    if blog["state"] == State.CRAWLING:
        yield "Its crawl is under way, or was interrupted. The same command, or a refresh, finishes it."
    if blog.get("problem"):
        yield blog["problem"]
    if failures := blog.get("failures"):
        yield f"It has failed {counted(failures, 'check')} in a row." + (
            " Its posts are kept." if posts else ""
        )
    if blog.get("closed_since") and posts:
        yield f"It has been closed since {local(blog['closed_since'])}. After 14 days its posts are deleted."
    if blog.get("unreachable_since"):
        yield f"It has been unreachable since {local(blog['unreachable_since'])}."
    if blog.get("budget_reached"):
        yield BUDGETS[blog["budget_reached"]]
    if blog.get("checked_at"):
        then = (
            f"The next check is due {local(blog['next_check'])}"
            if blog.get("next_check")
            else "It is not followed"
        )
        yield f"Last checked {local(blog['checked_at'])}. {then}."


def _page_lines(store: Store, blog_key: str) -> Iterator[str]:
    example = {"top_hits": {"size": 1, "_source": ["url"]}}
    problems = {"terms": {"field": "problem", "size": 20}, "aggs": {"example": example}}
    reply = store.search(
        "pages", {"size": 0, "query": {"term": {"blog": blog_key}}, "aggs": {"problems": problems}}
    )
    for bucket in reply["aggregations"]["problems"]["buckets"]:
        url, others = bucket["example"]["hits"]["hits"][0]["_source"]["url"], bucket["doc_count"] - 1
        yield f"  {url[:200]} {phrase(bucket['key'])}" + (f", like {others:,} more." if others else ".")


def _judgment_lines(blog: Json, *, is_crawling: bool) -> Iterator[str]:
    if "weight" not in blog:
        if blog.get("post_count"):
            yield "It has not been ranked yet." + ("" if is_crawling else " Run `blogspider rank`.")
        return
    shown = "It is hidden from the results." if blog["hidden"] else "It is shown in the results."
    if blog.get("spam_reasons"):
        judged = "It is judged to be spam" if blog["is_spam"] else "It shows signs of spam"
        yield f"{judged} (score {blog['spam_score']:.2f}):"
        yield from (f"  {reason}" for reason in blog["spam_reasons"])
    if blog.get("mirror_of"):
        yield f"It is a mirror of {blog['mirror_of']} ({blog['mirror_grade']}):"
    yield from (f"  {reason}" for reason in blog.get("mirror_reasons") or [])
    told = [*blog.get("spam_reasons", ()), *blog.get("mirror_reasons", ())]
    absent = [why.text for why in ABSENT.values()]
    yield from (why["text"] for why in blog.get("grounds", ()) if why["text"] in absent)
    if remarks := [why["text"] for why in blog.get("grounds", ()) if why["text"] not in told + absent]:
        yield "It is worth a look:"
        yield from (f"  {remark}" for remark in remarks)
    if blog.get("post_count"):
        demoted = not blog["hidden"] and blog["weight"] < 1
        yield f"It is demoted: its scores count {blog['weight']:.0%}." if demoted else shown
