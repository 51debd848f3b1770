"""Drives the crawl of a blog with no Scrapy, no engine, no network and no worker process."""

import asyncio
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import msgspec
from protego import Protego

from blogspider.crawl import summary
from blogspider.crawl.blog_crawl import BlogCrawl
from blogspider.crawl.commit import Draft, commit
from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.pages.composing import StoredBlog
from blogspider.crawl.plans import Commit, Compute, Query, Reply
from blogspider.crawl.queue.seeding import opening_at_sources, opening_of, task_for
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.crawl.storage import Storage
from blogspider.crawl.turn import Run
from blogspider.index.async_store import AsyncStore
from blogspider.index.blogs import as_known
from blogspider.index.bulk import Rejection, doc_id
from blogspider.index.documents import BLOG_DETAILS, POST_FIELDS, blog_details
from blogspider.index.verdicts import read_removals
from blogspider.items import BlogItem, PostItem
from blogspider.model import clock
from blogspider.model.absence import BY_NAME
from blogspider.model.answers import MAX_REDIRECTS, failure_in, redirect_target
from blogspider.model.clock import iso
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched, Post
from blogspider.model.urls import origin_of, url_key
from blogspider.rebuild.replay import replay_blog
from blogspider.repository.catalogue import by_blog, catalogue
from blogspider.repository.reader import archives
from blogspider.workers import WorkerFailed
from tests.support.web import Request, Web


class Killed(BaseException):
    """The whole process is gone."""


class MemoryStore:
    """As much of the index client as a crawl calls."""

    def __init__(self, is_faulty):
        self.indices, self._is_faulty = defaultdict(dict), is_faulty

    def patiently(self, attempt):
        return attempt()

    def name(self, index):
        return index

    def request(self, method, path):
        assert path.endswith("/_refresh")

    def refresh(self, *indices):
        pass

    def write(self, actions):
        assert not self.try_write(actions)

    def try_write(self, actions):
        rejections = []
        for action in actions:
            documents = self.indices[action.target]
            if action.target == "posts" and self._is_faulty("write"):
                rejections.append(Rejection(action, "refused"))
            elif action.verb == "delete":
                documents.pop(action.id, None)
            elif action.verb == "index":
                documents[action.id] = json.loads(action.body)
            else:
                documents[action.id] = documents.get(action.id, {}) | json.loads(action.body)["doc"]
        return rejections

    def get_many(self, index, ids, fields=None):
        return {id: self.indices[index][id] for id in ids if id in self.indices[index]}

    def scan(self, index, query=None, fields=None, docvalue_fields=()):
        terms = query["term"].items() if query else ()
        for id, source in list(self.indices[index].items()):
            if all(source.get(field) == value for field, value in terms):
                yield {"_id": id, "_source": source, "fields": {f: [source[f]] for f in docvalue_fields}}

    def search(self, index, body):
        hits = list(self.scan(index, body["query"]))
        for order in reversed(body["sort"]):
            field, direction = (order, "asc") if isinstance(order, str) else next(iter(order.items()))
            hits.sort(key=lambda hit: hit["_source"][field] or "", reverse=direction == "desc")
        return {"hits": {"hits": hits[: body["size"]]}}

    def count(self, index, query):
        lately, answered = query["bool"]["filter"]
        since = lately["range"]["checked_at"]["gte"]
        return sum((hit["_source"]["checked_at"] or "") >= since for hit in self.scan(index, answered))

    def delete_matching(self, index, query):
        return len([self.indices[index].pop(hit["_id"]) for hit in self.scan(index, query)])


class World:
    """`pages` is as in Web, so a Site can be put here. `faults(kind)` says whether to fail at that point.

    `log`, `phases`, `counts` and `summary` tell of the last crawl or refresh. robots.txt is obeyed, but is
    not in the log.
    """

    def __init__(self, folder):
        self.pages, self.log, self.phases, self.counts = {}, [], [], Counter()
        self.summary = ""
        self.now = datetime(2025, 1, 1, tzinfo=UTC)
        self.faults = lambda kind: False
        self.store = MemoryStore(lambda kind: self.faults(kind))
        self._folder = folder

    def crawl(self, *urls, mode=Mode.FULL, **options):
        self.now += timedelta(seconds=1)
        job = Job(url="", mode=mode, since=iso(self.now), **{"is_seed": mode is Mode.FULL} | options)
        return self._run([Task.of(msgspec.structs.replace(job, url=url)) for url in urls])

    def refresh(self, *, after=timedelta(minutes=1), everything=True):
        self.now += after
        blogs = [as_known(each) for each in self.store.indices["blogs"].values()]
        due = [b for b in blogs if b.state.next_check and (everything or b.state.next_check <= iso(self.now))]
        modes = [Mode.RECHECK if blog.state.needs_full_check(self.now) else Mode.REFRESH for blog in due]
        tasks = [(task_for(b, mode, iso(self.now)), b.state) for b, mode in zip(due, modes, strict=True)]
        return self._run(opening_at_sources(self.store, tasks))

    def blog(self, key="a.example"):
        return self.store.indices["blogs"][doc_id(key)]

    def posts(self):
        return {post["url"]: post["text"] for post in self.store.indices["posts"].values()}

    def post_urls(self):
        return sorted(post["url"] for post in self.store.indices["posts"].values())

    def changes(self):
        """How many posts were new, edited and gone."""
        return tuple(self.counts[f"posts/{kind}"] for kind in ("new", "edited", "gone"))

    def exported(self):
        """The posts, and the blogs that have any, each by its address."""
        posts, blogs = self.store.indices["posts"].values(), self.store.indices["blogs"].values()
        return (
            {post["url"]: {name: post[name] for name in POST_FIELDS} for post in posts},
            {b["url"]: {name: b[name] for name in BLOG_DETAILS} for b in blogs if b.get("post_count")},
        )

    def replayed(self):
        """What `exported` would give after a rebuild from the repository."""
        posts, blogs, exclusions = {}, {}, self._exclusions()
        for key, listings in by_blog(asyncio.run(catalogue(self, archives(self._folder))).listings).items():
            if listings:
                nested, not_before = exclusions.blogs_inside(key), self.blog(key)["not_before"]
                source = StoredBlog(listings[-1].home, [], nested, exclusions.barred, not_before)
                _, blog = replay_blog(listings, source)
                for post in blog.posts:
                    fields = msgspec.structs.asdict(post) | {"blog_url": blog.url}
                    posts[post.url] = {name: fields[name] for name in POST_FIELDS}
                blogs |= {blog.url: blog_details(blog)} if blog.posts else {}
        return posts, blogs

    def requested(self, status=None):
        return [request.url for request in self.log if status in (None, request.status)]

    async def call(self, seconds, function, *arguments):
        if self.faults("worker"):
            raise WorkerFailed("Killed", "died")
        return function(*arguments)

    def _run(self, tasks):
        async def run():
            indices = AsyncStore(self.store, lambda rejection: None, lambda error: None)
            storage, queue = (
                Storage(indices, self._folder, self._exclusions()),
                TaskQueue(None, Share(), 0, None),
            )
            shared = Run(
                iso(self.now), Limits(), Share(), self._folder, storage.exclusions, queue.claim, self._count
            )
            ready = queue.add(tasks)
            while ready:
                crawl = await self._turn(ready.pop(0), shared, storage)
                ready += queue.add(crawl.follow_ups) + queue.update(crawl.task)
            await indices.flush()
            self.counts.update(storage.counts)
            return queue.outcomes()

        self.log.clear()
        self.phases.clear()
        self.counts.clear()
        with patch.object(clock, "source", lambda: self.now):
            outcomes = asyncio.run(run())
            stats = {f"blogspider/{name}": count for name, count in self.counts.items()}
            self.summary = "\n".join(summary.details(stats, outcomes, Limits(), None))
        return outcomes

    def _exclusions(self):
        with_posts = [blog["key"] for blog in self.store.indices["blogs"].values() if blog.get("post_count")]
        return Exclusions(with_posts, read_removals(self.store))

    async def _turn(self, task, run, storage):
        reply, answer = self._reply(opening_of(task)), None
        crawl = BlogCrawl(task, run, self.now, reply)
        while True:
            writes, requests = crawl.advance(self.now, answer)
            self.phases += [crawl.phase.name] * (self.phases[-1:] != [crawl.phase.name])
            await storage.store(writes)
            if self.faults("kill"):
                if self.faults("in time"):
                    await storage.indices.flush()
                raise Killed
            if requests is None:
                return crawl
            if isinstance(requests, Query):
                answer = await requests.call(storage)
            elif isinstance(requests, Commit):
                answer = await commit(storage, self, self._draft(requests), requests.closing)
            else:
                answer = [await self._answer(each) for each in requests]

    async def _answer(self, request):
        if not isinstance(request, Compute):
            return self._reply(request)
        try:
            return await self.call(request.seconds, request.function, *request.arguments)
        except WorkerFailed as failure:
            return failure

    def _reply(self, download):
        """As the downloader middlewares would give it."""
        url, validators, redirects = download.url, download.validators, ()
        for _ in range(MAX_REDIRECTS + 1):
            text = self.pages.get(origin_of(url) + "/robots.txt")
            robots = Protego.parse(text if isinstance(text, str) else "")
            barred = FetchFailed("robots", BY_NAME if "blogspider" in str(text) else "")
            answer = self._get(url, validators) if robots.can_fetch(url, "blogspider") else barred
            if isinstance(answer, FetchFailed):
                return Reply(answer, redirects, list(robots.sitemaps))
            if not ((target := redirect_target(answer)) and download.may_follow(target)):
                failure = failure_in(answer, conditional=bool(download.validators))
                return Reply(failure or answer, redirects, list(robots.sitemaps))
            redirects += (answer,) if url_key(url) != url_key(target) else ()
            url, validators = target, {}
        return Reply(FetchFailed("redirect_loop"))

    def _get(self, url, validators):
        self.now += timedelta(seconds=1)
        self.log.append(request := Request(url, {name.lower(): v for name, v in validators.items()}, 0))
        headers, body = Web.reply_to(self.pages, request)
        if not request.status:
            return FetchFailed("connection")
        return Fetched(url, request.status, headers, body, iso(self.now))

    def _draft(self, requests):
        draft = Draft(requests.closing.blog_url)
        for item in requests.items:
            if self.faults("pipeline"):
                draft.failures[""] = "A pipeline raised."
            elif isinstance(item, PostItem):
                draft.posts[item.key] = msgspec.convert(item, Post, from_attributes=True)
            elif isinstance(item, BlogItem):
                draft.details, draft.post_keys = blog_details(item), item.post_keys
        return draft

    def _count(self, name):
        self.counts[name] += 1
