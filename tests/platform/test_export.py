import json

import pytest

from blogspider.index.bulk import doc_id, patch, put
from blogspider.index.documents import link_document
from blogspider.model.records import Blog, Link

DATES = {
    "2019-02-01": "2019-02-01T00:00:00+00:00",
    "2019-02-01T00:30:00+09:00": "2019-02-01T00:30:00+09:00",
    "2019-02-01T23:00:00.250Z": "2019-02-01T23:00:00+00:00",
    None: None,
}


@pytest.fixture(scope="module")
def export(make_store, make_env, run_cli):
    store = make_store()
    for key, hidden in [("a.example", False), ("b.example", True)]:
        url = f"https://{key}/"
        blog = {"key": key, "url": url, "post_count": 4, "last_post": "2019-02-01", "hidden": hidden}
        link = link_document(Blog(url=url), Link(url="https://c.example/x", anchors=["빵"], pages=2))
        store.write([patch("blogs", doc_id(key), blog, create=True), put("links", key, link)])
        store.write(
            put("posts", f"{key}/{n}", {"blog": key, "blog_url": url, "key": f"{key}/{n}", "published": date})
            for n, date in enumerate(DATES)
        )
    env = make_env(store)
    return lambda what: list(map(json.loads, run_cli(env, "export", what, check=True).stdout.splitlines()))


def test_posts_have_one_date_format_and_say_whether_their_blog_is_hidden(export):
    posts = export("posts")
    assert [post["published"] for post in posts] == 2 * list(DATES.values())
    assert [post["hidden"] for post in posts] == 4 * [False] + 4 * [True]


def test_blogs_have_that_date_format_too(export):
    assert {blog["last_post"] for blog in export("blogs")} == {"2019-02-01T00:00:00+00:00"}


def test_links_name_both_ends(export):
    shown, hidden = export("links")
    assert (shown["blog_url"], shown["url"]) == ("https://a.example/", "https://c.example/x")
    assert (shown["site"], shown["target_site"], shown["pages"]) == ("a.example", "c.example", 2)
    assert (shown["anchors"], shown["hidden"], hidden["hidden"]) == (["빵"], False, True)
