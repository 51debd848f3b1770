from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import feedparser
import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from blogspider.index.bulk import doc_id, put
from blogspider.index.lookup import HAS_POSTS
from search_ui import host_graph, topic_graph
from search_ui.search import BlogTopic
from tests.ui.corpus import COPY, CRUMB, FARM, FILMS, LARGE_FARM, THIS_YEAR


def get(api, path, **parameters):
    reply = api.get(f"api/{path}", params=parameters)
    assert reply.status_code == 200, reply.text
    return reply.json()


def urls(items):
    return [item["url"] for item in items]


def test_a_search_gives_blogs_with_reasons_history_and_posts(api):
    best = get(api, "search", q="sourdough")["blogs"][0]
    assert (best["url"], best["title"], best["feed_url"]) == (CRUMB, "Crumb and Crust", f"{CRUMB}feed.xml")
    assert (best["why"]["posts"], best["why"]["of"]) == (15, 20)
    assert sum(period["posts"] for period in best["history"]) == 15
    assert {"url", "title", "published", "preview"} <= best["posts"][0].keys()


def test_pages_add_up_to_the_whole_list(api):
    whole = urls(get(api, "search", q="sourdough", size=50)["blogs"])
    pages = [urls(get(api, "search", q="sourdough", size=5, page=page)["blogs"]) for page in (1, 2, 3)]
    assert len(whole) > 10
    assert [url for page in pages for url in page] == whole[:15]


@pytest.mark.parametrize("limit", [{"active": "true"}, {"since": f"{THIS_YEAR - 3}-01-01"}])
def test_filters_reach_the_search(api, limit):
    assert urls(get(api, "search", q="sourdough", **limit)["blogs"]) == [CRUMB]


def test_blank_parameters_count_as_absent(api):
    blank = dict.fromkeys(["language", "since", "until", "active", "ranker", "page", "size", "format"], "")
    assert get(api, "search", q="sourdough", **blank) == get(api, "search", q="sourdough")


def test_a_blogs_latest_posts_need_no_query(api):
    found = get(api, "posts", blog="crumb.example", sort="newest", size=50)
    dates = [post["published"] for post in found["posts"]]
    assert found["total"] == 20
    assert dates == sorted(dates, reverse=True)


def test_the_collection_leaves_out_hidden_blogs(api, ranked_corpus):
    found = get(api, "collection")
    with_posts = ranked_corpus.count("blogs", HAS_POSTS)
    hidden = ranked_corpus.count("blogs", {"bool": {"filter": [{"term": {"hidden": True}}, HAS_POSTS]}})
    assert hidden > 0
    assert found["blogs"] == with_posts - hidden
    assert {"code": "ko", "blogs": 2} in found["languages"]


def test_a_profile_has_history_topics_and_mirrors(api):
    profile = get(api, "blog", url=f"{CRUMB}sourdough-3")
    assert profile["url"] == CRUMB
    assert sum(month["posts"] for month in profile["history"]) == profile["post_count"] == 20
    assert "sourdough" in [topic["label"] for topic in profile["topics"]]
    assert urls(profile["mirrors"]) == [COPY]
    assert profile["similar"] and COPY not in urls(profile["similar"])
    assert get(api, "blog", url=COPY)["mirror_of"] == CRUMB


def test_citations_leave_out_spam_nofollow_and_links_to_an_inner_blog(api):
    profile = get(api, "blog", url=CRUMB)
    assert [(each["title"], each["anchors"], each["blogroll"]) for each in profile["citations"]] == [
        ("Friend 0", ["Crumb", "her rye method"], True),
        ("Friend 2", ["before the move"], False),
    ]
    assert (profile["cited_by"], profile["uncounted_links"]) == (2, len(FARM))
    assert get(api, "blog", url=f"{CRUMB}travel/")["citations"][0]["anchors"] == ["a walk"]


def test_the_topic_graph_starts_from_the_query(api):
    graph = get(api, "graph/topics", q="Sourdough")
    assert graph["topics"][0] == "Sourdough"
    assert "gardening" in graph["topics"] and "sourdough" not in graph["topics"]
    assert len(graph["blogs"]) == topic_graph.BLOGS
    assert graph["blogs"][0]["interests"][0] == {"topic": "Sourdough", "posts": 15}


def test_a_shared_topic_is_drawn_before_a_strong_one():
    topics = {
        "a": [BlogTopic("Rye", 9, 1.0), BlogTopic("ovens", 9, 0.9), BlogTopic("jam", 2, 0.2)],
        "b": [BlogTopic("jam", 2, 0.1), BlogTopic("tea", 4, 0.5)],
    }
    assert topic_graph.most_shared(topics, besides=["rye"]) == ["jam", "ovens", "tea"]


def test_the_host_graph_names_the_farm_and_its_reasons(api):
    graph = get(api, "graph/hosts")
    drawn = {host["host"] for host in graph["hosts"]}
    assert {host["host"] for host in graph["hosts"] if host["is_spam"]} == {
        *FARM,
        *LARGE_FARM[:8],
        LARGE_FARM[-1],
    }
    assert [(farm["hosts"], bool(farm["grounds"])) for farm in graph["farms"]] == [(60, True), (8, True)]
    assert all({link["source"], link["target"]} <= drawn for link in graph["links"])


def test_a_hosts_neighbourhood_has_links_both_ways(api):
    drawn = {host["host"] for host in get(api, "graph/hosts", host="friend10.example")["hosts"]}
    assert drawn == {f"friend{n}.example" for n in (5, 9, 10, 11, 15)}


@pytest.mark.parametrize("typed", ["crumb.example", "WWW.Crumb.Example", f" {CRUMB}sourdough-1?a=b "])
def test_a_neighbourhood_names_the_farms_that_it_draws(api, typed):
    graph = get(api, "graph/hosts", host=typed)
    assert graph["centre"] == "crumb.example" and any(host["is_spam"] for host in graph["hosts"])
    assert [farm["hosts"] for farm in graph["farms"]] == [len(FARM)]


def test_dates_are_filtered_and_charted_by_the_authors_day(api):
    january = {"q": "knitting", "since": "2019-01-01", "until": "2019-01-31"}
    assert [post["published"][:10] for post in get(api, "posts", **january)["posts"]] == ["2019-01-01"]
    assert get(api, "search", **january)["blogs"][0]["history"] == [{"year": 2019, "posts": 1}]
    profile = get(api, "blog", url="skein.example")
    assert profile["history"][:2] == [{"year": 2019, "month": month, "posts": 1} for month in (1, 2)]
    assert profile["undated"] == 1


@pytest.mark.parametrize(
    "asked",
    [
        {"q": "knitting"},
        {"q": "knitting blogs"},
        {"q": "knitting", "language": "en"},
        {"q": "knitting lang:ko"},
        {"q": "sourdough", "active": "true", "since": "2020-01-01"},
    ],
    ids=str,
)
def test_one_search_means_the_same_everywhere(api, asked):
    blogs = {blog["url"]: blog["why"]["posts"] for blog in get(api, "search", size=50, **asked)["blogs"]}
    posts = get(api, "posts", size=200, **asked)["posts"]
    assert Counter(post["blog_url"] for post in posts) == +Counter(blogs)
    assert {url: get(api, "posts", blog=url, **asked)["total"] for url in blogs} == blogs
    whole_feed = {"format": "atom", "mentions": "true", "size": 200}
    feed = feedparser.parse(api.get("api/search", params=asked | whole_feed).content)
    assert {entry.link for entry in feed.entries} == set(urls(posts))


def test_news_comes_from_blogs_that_fit_and_none_fills_it(api):
    def writers(**more):
        return [post["blog_title"] for post in get(api, "news", q="knitting", **more)["posts"]]

    assert writers() == ["Purl", "Purl", "Skein"]
    assert writers(size=2) == ["Purl", "Skein"]
    assert writers(days=1) == ["Purl", "Purl"]


def test_news_on_several_topics_is_a_feed_and_a_list_with_folders(api):
    asked = {"q": ["knitting", "영화"]}
    posts = get(api, "news", **asked)["posts"]
    feed = feedparser.parse(api.get("api/news", params=asked | {"format": "atom"}).content)
    assert [(entry.link, entry.tags[0].term) for entry in feed.entries] == [
        (url, "knitting") for url in urls(posts)
    ]
    assert "Feeds were last read at 202" in feed.feed.subtitle
    folders = etree.fromstring(api.get("api/news", params=asked | {"format": "opml"}).content).find("body")
    assert [(folder.get("text"), len(folder)) for folder in folders] == [("knitting", 2), ("영화", 2)]


def test_the_host_graph_stays_small_on_a_large_collection(store):
    def host(n):
        farm = f"h{n % 20}" if n < 400 else None
        links = [f"h{(n * 7 + step * 131) % 2000}" for step in range(1, 13)]
        fields = {"host": f"h{n}", "in_collection": n % 2 == 0, "trusted": False, "host_rank": 2000 - n}
        fields |= {"is_spam": bool(farm), "farm": farm, "grounds": [], "hosts_in": 12, "hosts_out": 12}
        return put("hosts", doc_id(f"h{n}"), fields | {"links_to": links, "link_counts": [1] * 12})

    store.write(map(host, range(2000)))
    store.refresh("hosts")
    graph = host_graph.host_graph(store)
    assert (graph.total, len(graph.hosts)) == (2000, 118)
    assert [farm.hosts for farm in graph.farms] == [20] * 20


@pytest.mark.parametrize(
    ("address", "status", "parameter"),
    [
        ("search", 400, "q"),
        ("search?q=%20", 400, "q"),
        (f"search?q={'가' * 301}", 400, "q"),
        (f"search?q={'a' * 60_000}", 400, "q"),
        ("search?q=a+since:soon", 400, "q"),
        ("search?q=a&size=0", 400, "size"),
        ("search?q=a&size=201", 400, "size"),
        (f"search?q=a&size={'9' * 5000}", 400, "size"),
        ("search?q=a&page=-1", 400, "page"),
        ("search?q=a&page=101", 400, "page"),
        ("search?q=a&page=6&format=opml", 400, "page"),
        ("search?q=a&ranker=best", 400, "ranker"),
        ("search?q=a&format=csv", 400, "format"),
        ("search?q=a&language=korean", 400, "language"),
        ("search?q=a&since=86400", 400, "since"),
        ("search?q=a&since=2024-02-30", 400, "since"),
        ("search?q=a&since=2024-02-02&until=2024-02-01", 400, "until"),
        ("search?q=a&active=perhaps", 400, "active"),
        ("posts", 400, "q"),
        ("posts?q=a&sort=oldest", 400, "sort"),
        ("posts?blog=nowhere.example", 404, "blog"),
        ("blog", 400, "url"),
        ("blog?url=http://[", 404, "url"),
        ("blog?url=nowhere.example", 404, "url"),
        ("news?q=a&days=0", 400, "days"),
        ("news?q=a&q=", 400, "q"),
        ("news?" + "q=a&" * 21, 400, "q"),
        ("topics?size=101", 400, "size"),
        ("graph/hosts?host=nowhere.example", 404, "host"),
    ],
    ids=lambda value: str(value)[:48],
)
def test_a_bad_parameter_is_named(api, address, status, parameter):
    reply = api.get(f"api/{address}")
    assert (reply.status_code, reply.json()["parameter"]) == (status, parameter)
    assert reply.json()["message"].startswith(f"{parameter}: ")
    assert len(reply.content) < 500


ODD = st.sampled_from(
    [
        *'"-*\\/[{(\x00\ufffd',
        "site:",
        "-site:",
        "lang:",
        "since:0001",
        "until:9999",
        " ",
        "sourdough",
        "영화",
        CRUMB,
        "ㅋ",
    ]
)
EDGES = st.sampled_from(
    ["0001-01-01", "9999-12-31", "1", "200", "1e9", "ko", "atom", "opml", "bm25", "trank", "true", FILMS]
)
VALUES = (
    st.lists(ODD | st.text(max_size=8), max_size=5).map("".join)
    | EDGES
    | ODD.map(lambda odd: (odd * 300)[:300])
)


@pytest.fixture(scope="module")
def description(api):
    while api.get("api/directory").json().get("error") == "not_ready":
        pass  # Each request waits a while for it.
    return api.get("openapi.json").json()


@settings(max_examples=300)
@given(data=st.data())
def test_no_parameters_cause_a_server_error(api, description, data):
    path = data.draw(
        st.sampled_from(sorted(path for path, item in description["paths"].items() if "get" in item))
    )
    names = [parameter["name"] for parameter in description["paths"][path]["get"].get("parameters", [])]
    chosen = names[:1] + data.draw(st.lists(st.sampled_from(names), max_size=2)) if names else []
    reply = api.get(path, params={name: data.draw(VALUES) for name in chosen})
    assert reply.status_code == 200 or (reply.is_client_error and reply.json()["parameter"] in names), (
        reply.text
    )


def test_openapi_describes_what_each_endpoint_really_answers(api, description):
    examples = {"q": "sourdough", "url": CRUMB, "topic": "sourdough"}
    bodies = {"/api/sites": {"json": {"urls": [CRUMB]}}, "/api/recommend": {"content": CRUMB}}
    bodies["/api/similar"] = bodies["/api/sites"]
    assert len(description["paths"]) == 17
    for path, item in description["paths"].items():
        ((method, operation),) = item.items()
        assert all(parameter["description"] for parameter in operation.get("parameters", []))
        reference = operation["responses"]["200"]["content"]["application/json"]["schema"]["$ref"]
        schema = description["components"]["schemas"][reference.rpartition("/")[2]]
        assert (
            api.request(method, path, params=examples, **bodies.get(path, {})).json().keys()
            == schema["properties"].keys()
        )


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE"])
def test_a_search_takes_get_alone(api, method):
    assert api.request(method, "api/search?q=sourdough").status_code == 405


def test_sixteen_clients_at_once_get_the_same_answer(api, site):
    expected = get(api, "search", q="sourdough")

    def ask(_):
        with httpx.Client(base_url=site, timeout=60, verify=False) as own:  # Plain http: skip loading roots.
            return [get(own, "search", q="sourdough") for _ in range(3)]

    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(ask, range(16))) == [[expected] * 3] * 16
