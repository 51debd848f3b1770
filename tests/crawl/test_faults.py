"""A failure between a download and the index loses no post: with Scrapy, real workers and the engine."""

import asyncio
import os
import random
from unittest import mock

import pytest
import scrapy

from blogspider import settings, workers
from blogspider.crawl.commit import CommitItem
from blogspider.crawl.storage import Storage
from blogspider.errors import EngineError
from blogspider.index import bulk, schema
from blogspider.index.store import Store
from blogspider.items import PostItem
from blogspider.launch import launch
from blogspider.rebuild.replay import replay_blog
from blogspider.workers import ProcessPool
from tests.crawl.sites import Site, archived_bytes, blog_document, crawl, exported, post_urls, refresh


@pytest.fixture
def use(monkeypatch):
    """use(setting, component) enables one of the user's, and use(setting) takes it away."""
    return lambda name, *components: monkeypatch.setattr(settings, name, dict.fromkeys(components, 300))


@pytest.fixture
def kill_workers(monkeypatch):
    """kill_workers(when): a call for which when(function, arguments) holds takes its process down."""
    submit = ProcessPool.submit

    def install(when):
        def deadly(pool, seconds, function, *arguments):
            is_hit = function is workers._call_each and any(when(*call) for call in arguments[0])
            return submit(pool, seconds, *((os._exit, 9) if is_hit else (function, *arguments)))

        monkeypatch.setattr(ProcessPool, "submit", deadly)

    return install


class Typo:
    def process_item(self, item):
        if isinstance(item, PostItem):
            item.tags.append(item.autor)
        return item


@pytest.mark.parametrize("seed", range(2))
def test_random_faults_end_with_a_clean_runs_posts(seed, cli, web, use, kill_workers, monkeypatch, set_clock):
    dice, odds, try_write = random.Random(seed), [0.1], Store.try_write

    class Flaky:
        def process_item(self, item):
            return 1 / 0 if dice.random() < odds[0] / 2 else item

    def flaky_write(store, actions):
        actions = list(actions)
        if any(action.target in ("pages", "posts") for action in actions) and dice.random() < odds[0]:
            try_write(store, actions[: dice.randrange(len(actions))])
            raise EngineError("The engine broke off.")
        return try_write(store, actions)

    use("ITEM_PIPELINES", Flaky)
    kill_workers(lambda function, arguments: dice.random() < odds[0])
    monkeypatch.setattr(Store, "try_write", flaky_write)
    sites = [Site(web, "http://a.example/", posts=6), Site(web, "http://b.example/", feed=False)]
    while cli("run", *(site.home for site in sites), "--delay", 0, logs_errors=True).returncode:
        pass
    for site in sites:
        site.add("fresh")
    cli("refresh", "--all", "--delay", 0, logs_errors=True)
    before = post_urls(cli)
    cli("reindex", logs_errors=True)
    assert set(post_urls(cli)) >= set(before)

    odds[0] = 0
    set_clock(3)
    cli("refresh", "--delay", 0, check=True)
    expected = {site.url(entry): entry.text for site in sites for entry in site.entries}
    assert {post["url"]: post["text"] for post in exported(cli)} == expected


def test_a_typo_in_a_pipeline_stops_a_rebuild_and_leaves_a_refreshed_blog_due(cli, web, use):
    site = Site(web, "http://a.example/")
    crawl(cli, site.home)
    use("ITEM_PIPELINES", Typo)
    done = cli("reindex", logs_errors=True)
    assert (done.returncode, post_urls(cli)) == (1, site.urls)
    assert "Nothing was changed" in done.stderr

    site.add("fresh")
    cli("refresh", "--all", "--delay", 0, logs_errors=True)
    assert "due again. A pipeline raised AttributeError" in cli("status", site.home).stdout
    use("ITEM_PIPELINES")
    assert "1 new post" in cli("refresh", "--delay", 0, check=True).stderr


def test_a_blog_that_cannot_be_rebuilt_keeps_its_posts_and_locks_nothing(cli, web, kill_workers):
    poisoned, other = Site(web, "http://a.example/"), Site(web, "http://b.example/")
    crawl(cli, poisoned.home, other.home)
    before = exported(cli)
    kill_workers(lambda function, arguments: function is replay_blog and arguments[1].home == poisoned.home)
    done = cli("reindex")
    assert (done.returncode, "switched over" in done.stdout, exported(cli)) == (1, True, before)
    assert "1 blog could not be rebuilt whole:\n  a.example" in done.stderr
    assert "0 gone" in cli("refresh", "--delay", 0, check=True).stderr
    assert exported(cli) == before


def test_what_a_middleware_drops_is_named_and_holds_up_nothing(cli, web, use):
    class Sieve:
        async def process_spider_output(self, response, result):
            async for each in result:
                is_unwanted = isinstance(each, scrapy.Request) and "note-0" in each.url
                if not (is_unwanted or isinstance(each, CommitItem)):
                    yield each

    site = Site(web, "http://a.example/")
    use("SPIDER_MIDDLEWARES", Sieve)
    errors = crawl(cli, site.home).stderr
    assert "filtered 1" in errors
    assert "dropped the item that closes a blog" in errors
    assert post_urls(cli) == site.urls


def test_another_spiders_posts_are_kept_in_the_repository(cli, env, web, store, use):
    class Shouting:
        def process_item(self, item):
            if isinstance(item, PostItem):
                item.title += "!"
            return item

    class Mine(scrapy.Spider):
        name, start_urls = "mine", ("http://a.example/",)

        def parse(self, response):
            for home, name in [
                (response.url, "extra"),
                *(("http://mine.example/", n) for n in ("one", "two")),
            ]:
                yield PostItem(url=home + name, blog_url=home, title=name, text=f"꿀술 {name}을 담갔다.")

    site = Site(web, "http://a.example/")
    use("ITEM_PIPELINES", Shouting)
    crawl(cli, site.home)
    for _ in range(2):
        with mock.patch.dict(os.environ, env):
            launch(Mine, {"DOWNLOAD_DELAY": 0, "LOG_ENABLED": False})
    assert archived_bytes(env).count("꿀술 one".encode()) == 1
    site.add("fresh")
    assert "Checked 1 blog: 1 new post, 0 edited, 0 gone" in refresh(cli).stderr
    cli("remove", "--post", "http://mine.example/two", check=True)
    assert "꿀술 two".encode() not in archived_bytes(env)

    before = exported(cli), exported(cli, "blogs")
    assert [post["title"] for post in before[0] if "꿀술" in post["text"]] == ["extra!", "one!"]
    assert [(blog["title"], blog["language"]) for blog in before[1]] == [
        ("Field Notes", "en"),
        ("mine.example", "ko"),
    ]
    schema.drop(store)
    cli("reindex", check=True)
    assert (exported(cli), exported(cli, "blogs")) == before
    assert blog_document(store, "mine.example")["next_check"] is None


def test_another_spiders_items_are_cleaned_first_fail_alone_and_are_written_as_they_come(
    cli, env, store, use
):
    class Cleaning:
        def process_item(self, item):
            item.text = " ".join(item.text) if isinstance(item.text, list) else item.text
            return item

    class Mine(scrapy.Spider):
        name = "mine"

        async def start(self):
            for name, text in (("a", ["Raw", "words."]), ("a", "Half an emoji \ud83d"), ("b", "Plain.")):
                yield PostItem(
                    url=f"http://{name}.example/{len(text)}",
                    blog_url=f"http://{name}.example/",
                    title="T",
                    text=text,
                )
            while not store.get("blogs", bulk.doc_id("b.example")):
                await asyncio.sleep(0.1)

    use("ITEM_PIPELINES", Cleaning)
    with mock.patch.dict(os.environ, env):
        launch(Mine, {"LOG_ENABLED": False})
    assert [post["text"] for post in exported(cli)] == ["Raw words.", "Plain."]
    assert b"Raw words." in archived_bytes(env)


def test_a_fault_in_the_storage_costs_one_blog_and_a_rejected_blog_stops_a_rebuild(cli, web, monkeypatch):
    broken, other = Site(web, "http://a.example/"), Site(web, "http://b.example/")
    open_blog, try_write = Storage.open_blog, Store.try_write

    async def faulty(storage, home, **options):
        return 1 / 0 if home == broken.home else await open_blog(storage, home, **options)

    monkeypatch.setattr(Storage, "open_blog", faulty)
    assert "set off a fault in blogspider" in crawl(cli, broken.home, other.home).stderr
    assert post_urls(cli) == other.urls

    def rejecting(store, actions):
        actions = list(actions)
        rejected = [bulk.Rejection(action, "No.") for action in actions if action.target == "blogs"]
        return try_write(store, [action for action in actions if action.target != "blogs"]) + rejected

    with mock.patch.object(Store, "try_write", rejecting):
        assert "Nothing was changed" in cli("reindex").stderr
    assert [blog["url"] for blog in exported(cli, "blogs")] == [other.home]
