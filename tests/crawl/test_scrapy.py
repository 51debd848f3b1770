"""What a Scrapy developer expects: pipelines, middlewares, other spiders, and the usual tools."""

import json
import re
from pathlib import Path

import pytest

from tests.crawl.sites import Site, crawl, exported, post_urls, refresh, scrapy, with_startup_code
from tests.support.web import Answer

EXTENDING = Path(__file__).parents[2] / "docs" / "extending.md"
COMPONENTS = """
import copy, os
import scrapy
from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem
from blogspider.items import PostItem
from blogspider.settings import *

ITEM_PIPELINES = {"mine.Editor": 300}
SPIDER_MODULES = [*SPIDER_MODULES, "mine"]


class Editor:
    def process_item(self, item):
        if not isinstance(item, PostItem):
            return item
        if "note-0" in item.url:
            raise DropItem("unwanted")
        if "note-1" in item.url:
            raise RuntimeError("a fault of the user's")
        if "note-2" in item.url:
            item.published = "2020-03"
            return item
        edited = copy.deepcopy(item)
        edited.tags.append("edited")
        return ItemAdapter(edited).asdict() if "note-3" in item.url else edited


class Sieve:
    async def process_spider_output(self, response, result):
        async for each in result:
            if "note-1" not in getattr(each, "url", ""):
                yield each


class Other(scrapy.Spider):
    name = "other"
    start_urls = ["http://a.example/", "http://a.example/closed/"]

    def parse(self, response):
        yield {"heading": response.css("title::text").get()}
        yield PostItem(url=response.url + "mine", blog_url=response.url, title="Kiteflying", text="Kites.")
        yield response.follow("/")
        yield response.follow("/")
        yield scrapy.Request("http://127.0.0.1:1/")
"""


@pytest.fixture
def own_settings(env, tmp_path):
    def use(code=COMPONENTS):
        with_startup_code(env, tmp_path, "")
        (tmp_path / "mine.py").write_text(code)
        env["SCRAPY_SETTINGS_MODULE"] = "mine"

    return use


def test_a_pipeline_can_edit_copy_drop_and_fail(cli, env, web, own_settings):
    site = Site(web, "http://a.example/", posts=5)
    crawl(cli, site.home)
    own_settings()
    done = scrapy(env, "crawl", "blogs", "-a", f"seeds={site.home}", "-a", "_job=5e1f")
    assert "Indexed 4 posts from 1 blog." in done.stderr
    assert "A pipeline raised 2 errors" in done.stderr
    tags = {post["url"].split("/")[-2]: post["tags"] for post in exported(cli)}
    assert tags == {
        "note-1": ["walking"],
        "note-2": ["walking"],
        "note-3": ["walking", "edited"],
        "note-4": ["walking", "edited"],
    }
    cli("rank", check=True)
    assert site.home in cli("search", "edited").stdout


def test_the_documented_pipeline_works_in_run_refresh_and_reindex(cli, env, web, own_settings):
    older, site = Site(web, "http://older.example/"), Site(web, "http://a.example/")
    older.entries[0].title, site.entries[0].title = "Sponsored: boots", "Sponsored: hats"
    older.publish()
    site.publish()
    crawl(cli, older.home)
    own_settings(
        re.search(r"```python\n(.*?)```", EXTENDING.read_text(), re.S)[1].replace("my_settings", "mine")
    )
    crawl(cli, site.home)
    site.add("fresh")
    refresh(cli)
    assert [post["url"] for post in exported(cli) if "short read" in post["tags"]] == sorted(
        map(site.url, site.entries[1:])
    )
    cli("reindex", check=True)
    assert ["short read" in post["tags"] for post in exported(cli)] == [True] * 5


def test_replacing_the_pipelines_or_filtering_the_output_still_indexes(cli, env, web, own_settings):
    site = Site(web, "http://a.example/", feed=False)
    own_settings()
    settings = ["-s", "ITEM_PIPELINES={}", "-s", 'SPIDER_MIDDLEWARES={"mine.Sieve": 543}', "-L", "INFO"]
    done = scrapy(env, "crawl", "blogs", "-a", f"seeds={site.home}", *settings)
    assert "Indexed 2 posts from 1 blog." in done.stderr
    assert f"'downloader/request_count': {len(web.log)}," in done.stderr
    assert post_urls(cli) == [url for url in site.urls if "note-1" not in url]


def test_a_second_spider_is_polite_guarded_and_can_index(cli, env, web, own_settings, tmp_path):
    Site(web, "http://a.example/")
    web.pages["http://a.example/robots.txt"] = "User-agent: *\nDisallow: /closed/"
    own_settings()
    done = scrapy(env, "crawl", "other", "-O", tmp_path / "out.jsonl")
    assert (done.returncode, done.stderr) == (0, "")
    assert web.requested() == ["http://a.example/robots.txt", "http://a.example/", "http://a.example/"]
    assert {"heading": "Field Notes"} in map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    cli("rank", check=True)
    assert "http://a.example/mine" in cli("search", "kiteflying", "--posts").stdout


def test_naming_a_download_handler_leaves_the_others_guarded(env, web, tmp_path):
    web.pages["http://a.example/"] = Answer(b"\x89PNG", headers={"content-type": "image/png"})
    done = scrapy(
        env, "crawl", "blogs", "-a", "seeds=http://a.example/", "-s", 'DOWNLOAD_HANDLERS={"ftp": null}'
    )
    assert "is not a page or a feed (image/png)" in done.stderr


def test_shell_fetch_and_parse_need_no_engine(env, web, tmp_path):
    url = Site(web, "http://a.example/").urls[0]
    env["ELASTICSEARCH_URL"] = ""
    web.pages[web.url + "/local"] = "<html><h1>Typed, so it may be private</h1></html>"
    for arguments, expected in [
        (["shell", url, "-c", "response.css('h1::text').get()"], "On the note 0\n"),
        (["shell", web.url + "/local", "-c", "response.css('h1::text').get()"], "may be private"),
        (["fetch", url], '<h1 class="entry-title">On the note 0'),
        (["parse", url], "On the note 0"),
    ]:
        done = scrapy(env, *arguments, cwd=tmp_path)
        assert (done.returncode, "ERROR" in done.stderr) == (0, False)
        assert expected in done.stdout
    assert not (Path(env["BLOGSPIDER_HOME"]) / "engine").exists()


def test_inspect_says_what_was_read_or_why_not(cli, web):
    site = Site(web, "http://a.example/", posts=25)
    crawl(cli, site.home)
    post = cli("inspect", site.urls[0], check=True).stdout
    assert "is indexed, as a post of http://a.example/" in post
    assert re.search(r"title +On the note 0\n +from \w", post)
    assert "Why it is no post" in cli("inspect", site.home + "page/2/", check=True).stdout
    invented = site.home + "2020/01/invented/"
    assert "is not indexed" in cli("inspect", invented).stdout
    assert "is not an indexed post" in cli("status", invented).stdout
    assert "has not been crawled" in cli("inspect", "http://b.example/x").stderr
