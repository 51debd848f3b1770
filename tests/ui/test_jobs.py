"""Crawls from the page, with the real server, commands and engine."""

import re
import threading
from datetime import date
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.crawl.sites import Site, with_startup_code
from tests.support.commands import run_process
from tests.ui.serving import KEY, serving

# A directory on loopback, no pause between requests, and patience with a page that is held back.
SET_UP = """
from blogspider import directories, settings
directories.DIRECTORIES = (directories.Directory("Ours", "nobody", "en", "http://directory.example/all.txt"),)
settings.DOWNLOAD_DELAY = 0
settings.DOWNLOAD_TIMEOUT = directories.GRACE_SECONDS = 300
"""


@pytest.fixture
def hold(web):
    """hold(url) keeps that address from answering until the returned event is set."""
    gates = []

    def held(url):
        page, gate = web.pages[url], threading.Event()
        web.pages[url] = lambda request: gate.wait() and page
        gates.append(gate)
        return gate

    yield held
    for gate in gates:
        gate.set()


def walker(web, home):
    site = Site(web, home, posts=0, whole=True)
    for number in range(4):
        site.add(f"walking-{number}")
    return site


def drop(page, selector, text):
    make = "(text) => { const d = new DataTransfer(); d.items.add(new File([text], 'a.opml')); return d; }"
    page.dispatch_event(selector, "drop", {"dataTransfer": page.evaluate_handle(make, text)})


def test_a_discovery_fills_an_open_page_and_jobs_outlast_the_server(visit, env, web, store, hold, tmp_path):
    names = ["quick", "slow", "third", "moved"]
    quick, slow, third, moved = (walker(web, f"http://{name}.example/") for name in names)
    web.pages["http://directory.example/all.txt"] = f"{quick.feed}\n{slow.feed}\nhttp://dead.example/\n"
    web.pages["http://blank.example/"] = "<html><p>Nothing here."
    with_startup_code(env, tmp_path, SET_UP)

    with serving(env) as url:
        reader = visit("?q=walking", base=url)
        expect(reader.locator(".notice")).to_contain_text("Nothing is indexed yet")
        page = visit(f"?view=manage#key={KEY}", base=url, locale="ko-KR")
        job, step = page.locator(".jobs li").first, page.locator(".jobs button").first
        page.get_by_role("button", name="발굴").click()
        expect(page.get_by_role("dialog")).to_contain_text("주제 없이")
        page.keyboard.press("Enter")

        gate = hold(slow.feed)
        page.locator("#topics").fill("walking")
        page.get_by_role("button", name="발굴").dblclick()
        expect(page.locator("#progress")).to_contain_text("수집 중")
        reader.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(reader.locator(".blog")).to_contain_text("quick.example")
        expect(page.locator(".jobs summary")).to_have_text(["진행 중 발굴: walking"])
        gate.set()
        expect(job).to_contain_text("완료 발굴")
        expect(job).to_contain_text("주제에 맞는 블로그는 2곳")
        assert not re.search("[a-z]{2} [a-z]{2}|Ctrl", job.inner_text())
        expect(page.locator("#topics")).to_have_value("")

        gate = hold(third.home)
        typed = f"{third.home}\nhttp://blank.example/\nhtp:/typo.example"
        page.locator("#addresses").fill(typed)
        page.get_by_role("button", name="추가", exact=True).click()
        expect(job).to_contain_text("추가: third.example")
        step.press("Enter")
        expect(job).to_contain_text("중단됨")
        expect(step).to_be_focused()
        expect(step).to_have_text("이어서 하기")
        step.press("Enter")
        expect(job).to_contain_text("진행 중")
    expect(job).to_contain_text("응답 없음")
    gate.set()

    with serving(env, "--port", str(urlsplit(url).port)):
        expect(job).to_contain_text("끊김")
        step.click()
        expect(job).to_contain_text("일부 실패")
        for line in (
            "blank.example: 페이지를 읽었지만 글을 찾지 못했습니다",
            "항목이 있습니다: htp:/typo.example",
        ):
            expect(job).to_contain_text(line)
        expect(page.locator("#addresses")).to_have_value(typed)

        # Only the entry's site address leads to this blog.
        lost = f'<outline xmlUrl="http://feeds.example/lost" htmlUrl="{moved.home}"/>'
        drop(page, "h1", f'<opml><body><outline xmlUrl="{quick.feed}"/>{lost}</body></opml>')
        page.get_by_role("button", name="모두 추가").click()
        expect(job.locator("summary")).to_have_text("완료 추가: feeds.example/lost")
        assert store.count("blogs", {"term": {"post_count": 4}}) == 4


def test_check_now_brings_a_new_post_to_the_open_page(visit, env, web, store, tmp_path):
    with_startup_code(env, tmp_path, SET_UP)
    site = walker(web, "http://quick.example/")
    run_process(env, "run", site.home, "--depth", "0", "--delay", "0", check=True)
    site.add("rainy-day", publish=False).day = date.today()
    site.publish()
    with serving(env) as url:
        page = visit(f"?q=walking#key={KEY}", base=url)
        page.get_by_label("Save this topic").check()
        page.get_by_role("link", name="Follow").click()
        expect(page.locator(".news")).to_contain_text(
            "No new post has been found on its 1 blog. Feeds were last"
        )
        page.get_by_role("button", name="Check now").click()
        expect(page.locator(".post h3")).to_have_text(["On the rainy day"])
        expect(page.get_by_role("button", name="Check now")).to_be_focused()
