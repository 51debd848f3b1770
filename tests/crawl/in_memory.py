"""Drives the crawl of a blog with no Scrapy, no engine, no network and no worker process."""

import asyncio
import json
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

import msgspec

from blogspider.crawl.blog_crawl import BlogCrawl
from blogspider.crawl.commit import Draft, commit
from blogspider.crawl.exclusions import Exclusions
from blogspider.crawl.job import Job, Mode, Task
from blogspider.crawl.limits import Limits, Share
from blogspider.crawl.plans import Commit, Compute, Query, Reply
from blogspider.crawl.queue.seeding import opening_at_sources, opening_of, task_for
from blogspider.crawl.queue.task_queue import TaskQueue
from blogspider.crawl.storage import Storage
from blogspider.crawl.turn import Run
from blogspider.index.async_store import AsyncStore
from blogspider.index.blogs import as_known
from blogspider.index.bulk import Rejection, doc_id
from blogspider.index.documents import blog_details
from blogspider.items import BlogItem, PostItem
from blogspider.model.answers import failure_in
from blogspider.model.clock import iso
from blogspider.model.records import Fetched, Post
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

    def scan(self, index, query, fields=None, docvalue_fields=()):
        for id, source in list(self.indices[index].items()):
            if source["blog"] == query["term"]["blog"]:
                yield {"_id": id, "_source": source, "fields": {f: [source[f]] for f in docvalue_fields}}


class World:
    """`pages` is as in Web, so a Site can be put here. `faults(kind)` says whether to fail at that point."""

    def __init__(self, folder):
        self.pages, self.log, self.phases, self.counts = {}, [], [], Counter()
        self.now = datetime(2025, 1, 1, tzinfo=UTC)
        self.faults = lambda kind: False
        self.store = MemoryStore(lambda kind: self.faults(kind))
        self._folder = folder

    def crawl(self, *urls, mode=Mode.FULL, **options):
        job = Job(url="", mode=mode, since=iso(self.now), **{"is_seed": mode is Mode.FULL} | options)
        return self._run([Task.of(msgspec.structs.replace(job, url=url)) for url in urls])

    def refresh(self, *, after=timedelta(minutes=1), everything=True):
        self.now += after
        blogs = [as_known(each) for each in self.store.indices["blogs"].values()]
        due = [b for b in blogs if b.state.next_check and (everything or b.state.next_check <= iso(self.now))]
        tasks = [(task_for(blog, Mode.REFRESH, iso(self.now)), blog.state) for blog in due]
        return self._run(opening_at_sources(self.store, tasks))

    def blog(self, key="a.example"):
        return self.store.indices["blogs"][doc_id(key)]

    def posts(self):
        return {post["url"]: post["text"] for post in self.store.indices["posts"].values()}

    def requested(self, status=None):
        return [request.url for request in self.log if status in (None, request.status)]

    async def call(self, seconds, function, *arguments):
        if self.faults("worker"):
            raise WorkerFailed("Killed", "died")
        return function(*arguments)

    def _run(self, tasks):
        async def run():
            indices = AsyncStore(self.store, lambda rejection: None, lambda error: None)
            storage, queue = Storage(indices, self._folder, Exclusions()), TaskQueue(None, Share(), 0, None)
            shared = Run(
                iso(self.now), Limits(), Share(), self._folder, storage.exclusions, queue.claim, self._count
            )
            ready = queue.add(tasks)
            while ready:
                crawl = await self._turn(ready.pop(0), shared, storage)
                ready += queue.add(crawl.follow_ups) + queue.update(crawl.task)
            await indices.flush()
            return queue.outcomes()

        self.log.clear()
        self.phases.clear()
        return asyncio.run(run())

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
        self.now += timedelta(seconds=1)
        request = Request(
            download.url, {name.lower(): value for name, value in download.validators.items()}, 0
        )
        self.log.append(request)
        headers, body = Web.reply_to(self.pages, request)
        answer = Fetched(download.url, request.status, headers, body, iso(self.now))
        return Reply(failure_in(answer, conditional=bool(download.validators)) or answer, sitemaps=[])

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
