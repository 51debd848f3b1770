import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blogspider.model.urls import host_of, operator_of, origin_of, site_of, url_key, within

SPELLINGS = {
    "birds.example/2024/wren": [
        "http://WWW.Birds.example:80/2024/wren/",
        "https://user:secret@birds.example.:443/2024//wren/index.html#top",
        " birds.example/2024/x/../%77ren?utm_source=feed&fbclid=1 ",
        "https://birds.example/2024/wren?replytocom=4&share=twitter&m=1",
        "https://birds.example/2024/wren;jsessionid=A1?PHPSESSID=b2",
    ],
    "birds.example/새": ["https://birds.example/%EC%83%88", "https://birds.example/\u1109\u1162/"],
    "birds.example/view?a=1&b=x%20y": ["birds.example/view?b=x+y&a=1", "birds.example/view?a=1&b=x%20y"],
    "localhost:8000/blog": ["localhost:8000/blog/", "http://localhost:8000/blog"],
    "blog.naver.com/wren/223": [
        "https://m.blog.naver.com/wren/223?fromRss=true&trackingCode=rss",
        "https://blog.naver.com/PostView.naver?blogId=wren&logNo=223&redirect=Dlog",
        "http://m.blog.naver.com/PostView.nhn?logNo=223&blogId=wren",
        "http://blog.naver.com/wren?Redirect=Log&logNo=223",
        "http://wren.blog.me/223",
    ],
    "wren.tistory.com/12": ["https://wren.tistory.com/m/12", "https://wren.tistory.com/12?category=7"],
    "wren.blogspot.com/2024/05/a.html": ["http://wren.blogspot.co.uk/2024/05/a.html?m=1&showComment=9"],
    "medium.com/@wren/a-0123456789ab": ["https://medium.com/@wren/a-0123456789ab?source=rss&sk=1"],
    "wren.substack.com/p/a": ["https://wren.substack.com/p/a/comments?r=x"],
    "velog.io/@wren": ["https://velog.io/@wren/posts", "https://velog.io/%40wren"],
}


@pytest.mark.parametrize(("key", "url"), [(key, url) for key, urls in SPELLINGS.items() for url in urls])
def test_all_spellings_of_a_page_have_one_key(key, url):
    assert url_key(url) == key


def test_an_international_host_is_its_ascii_form():
    assert url_key("https://Bücher.example/a") == "xn--bcher-kva.example/a"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.example/?p=1", "a.example/?p=2"),
        ("a.example/Wren", "a.example/wren"),
        ("a.example/a%3Fb", "a.example/a?b"),
        ("a.example/%B0%A1", "a.example/%B0%A2"),
        ("a.example/story?sid=1", "a.example/story?sid=2"),
        ("a.example/?m=202401", "a.example/"),
        ("a.example:8080", "a.example"),
    ],
)
def test_different_pages_have_different_keys(one, other):
    assert url_key(one) != url_key(other)


@pytest.mark.parametrize(
    ("url", "site", "operator"),
    [
        ("https://www.birds.co.kr/a", "birds.co.kr", "birds.co.kr"),
        ("https://wren.tistory.com/1", "wren.tistory.com", "tistory.com"),
        ("https://wren.github.io/notes/", "wren.github.io", "github.io"),
        ("https://wren.blogspot.de/", "wren.blogspot.com", "blogspot.com"),
        ("https://m.blog.naver.com/wren/1", "blog.naver.com/wren", "naver.com"),
        ("https://brunch.co.kr/@wren/3", "brunch.co.kr/@wren", "brunch.co.kr"),
        ("https://medium.com/tag/birds", "medium.com", "medium.com"),
        ("https://cs.school.example/~wren/a", "cs.school.example/~wren", "school.example"),
        ("http://127.0.0.1:8001/a", "127.0.0.1:8001", "127.0.0.1:8001"),
        ("http://[::1]:8001/a", "[::1]:8001", "[::1]:8001"),
        ("http://localhost:8001/a", "localhost:8001", "localhost:8001"),
    ],
)
def test_tenants_are_separate_sites_of_one_operator(url, site, operator):
    assert (site_of(url), operator_of(url)) == (site, operator)


def test_within_stops_at_a_whole_segment():
    assert within("a.example/blog/1", "a.example/blog")
    assert within("a.example/blog?p=1", "a.example/blog")
    assert not within("a.example/blogs", "a.example/blog")
    assert not within("a.example.evil.example", "a.example")


HOSTS = [
    "a.example",
    "www.www.a.example",
    "a.tistory.com",
    "m.blog.naver.com",
    "a.blog.me",
    "velog.io",
    "[::1]:80",
]
PIECES = [
    *"/?&=#%.+; \\é\ud800\udcb0",
    "%25",
    "%2F",
    "%2e",
    "%B0",
    "m",
    "1",
    "index.html",
    "@a",
    "posts",
    "ref",
]
tails = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@settings(max_examples=500)
@given(st.sampled_from(HOSTS), tails)
def test_the_key_of_a_key_is_itself(host, tail):
    key = url_key(f"https://{host}/{tail}")
    assert url_key(key) == key
    assert within(key, site_of(key))


@given(st.text(st.characters()) | tails)
def test_any_text_has_a_key_that_can_be_stored(text):
    for function in (url_key, host_of, site_of, operator_of):
        assert function(text).encode().decode() == function(text)


@pytest.mark.parametrize("rest", ["", "/", "/a/b?c=/d", "?c=/d", "#a/b"])
def test_the_origin_ends_before_the_path(rest):
    assert origin_of("http://www.birds.example:8080" + rest) == "http://www.birds.example:8080"
