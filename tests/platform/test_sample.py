import os
import shlex
import subprocess
from urllib.request import urlopen

import httpx
import pytest

from blogspider.sample.content import honest_blogs, link_farm, mirror
from search_ui.search import Search, Searcher
from tests.support.homes import disposable_node


def documents(store, index):
    return {hit["_source"]["url"]: hit["_source"] for hit in store.scan(index)}


@pytest.mark.parametrize("blog", honest_blogs(), ids=lambda blog: blog.name)
def test_each_markup_style_is_read_as_it_was_written(sample, blog):
    posts = {url: post for url, post in documents(sample.store, "posts").items() if url.startswith(blog.url)}
    assert {url: (post["title"], post["published"][:10], post["tags"]) for url, post in posts.items()} == {
        blog.url_of(entry): (entry.title, str(entry.date), entry.tags) for entry in blog.posts
    }
    found = documents(sample.store, "blogs")[blog.url]
    assert (found["title"], found["language"]) == (blog.title, blog.language)


def test_the_farm_and_the_mirror_are_caught_and_nothing_else(sample):
    blogs = documents(sample.store, "blogs")
    assert {url for url, blog in blogs.items() if blog.get("is_spam")} == {site.url for site in link_farm()}
    copies = {url: blog["mirror_of"] for url, blog in blogs.items() if blog.get("mirror_of")}
    assert copies == {mirror().url: "http://crumb.example/"}


@pytest.mark.parametrize(
    ("query", "best"),
    [("커피", "hanjan"), ("영화를", "ending-credit"), ("sourdough", "crumb"), ("gardens", "plot-nine")],
)
def test_the_blog_devoted_to_a_topic_comes_first(sample, query, best):
    urls = [blog.url for blog in Searcher(sample.store).blogs(Search(query)).blogs]
    assert urls[0] == f"http://{best}.example/"
    assert set(urls) <= {blog.url for blog in honest_blogs()}


def test_every_result_has_to_do_with_the_topic(sample):
    mentioning = {blog.url for blog in honest_blogs() if any("sourdough" in post.text for post in blog.posts)}
    assert {blog.url for blog in Searcher(sample.store).blogs(Search("sourdough")).blogs} == mentioning


@pytest.mark.parametrize("query", ["등산", "디저트", "베이킹"])
def test_among_so_few_blogs_ordinary_words_do_not_put_one_on_a_topic(sample, query):
    found = Searcher(sample.store).blogs(Search(query)).blogs
    assert found
    assert all(blog.why.posts for blog in found)


def test_the_demo_keeps_apart_and_its_commands_work(installation, tmp_path, run_cli, web, env):
    home = tmp_path / "my data"
    # The user's cluster and proxy are both this server, which must hear nothing.
    env |= {"BLOGSPIDER_HOME": str(home), "ELASTICSEARCH_URL": web.url, "HTTP_PROXY": web.url}
    with disposable_node(home / "demo") as node:
        shown = run_cli(env, "demo", check=True).stdout
        assert "1. 한 잔의 기록" in shown
        assert "1. Crumb & Crust" in shown
        assert all(site.url in shown.partition("Caught")[2] for site in [*link_farm(), mirror()])
        assert os.listdir(home) == ["demo"]  # noqa: PTH208
        assert not web.log

        search, serve, stop = (line for line in shown.splitlines() if "BLOGSPIDER_HOME=" in line)
        assert "pynote" in subprocess.check_output(search, shell=True, env=env, text=True)
        command = ["env", *shlex.split(serve), "--port", "0"]
        with subprocess.Popen(
            command, env=env | {"BROWSER": "true"}, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                url = server.stdout.readline().split()[2].rstrip("/")
                with urlopen(f"{url}/api/search?q=sourdough") as reply:
                    assert b"http://crumb.example/" in reply.read()
                subprocess.run(stop, shell=True, env=env, check=True)
                assert not node.running(node.record())
                for _ in range(2):  # The first finds out that the engine has gone.
                    advice = httpx.get(f"{url}/api/search?q=sourdough", trust_env=False).json()
                assert advice["command"] == stop.strip().replace(" engine stop", " engine start")
            finally:
                server.terminate()
