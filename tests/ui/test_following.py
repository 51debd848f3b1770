"""Ticks, saved topics and recommendations."""

from lxml import etree
from playwright.sync_api import expect

from tests.ui.corpus import CRUMB


def test_blogs_ticked_anywhere_are_exported_together(visit):
    page = visit("?q=sourdough")
    page.get_by_label("Tick Crumb and Crust").check()
    page.goto(page.url.replace("sourdough", "영화&tab=posts"))
    ticks = page.get_by_label("Tick 밤의 극장")
    ticks.first.press("Space")
    expect(ticks.last).to_be_checked()
    page.goto(page.url.partition("?")[0] + "?blog=diary.example")
    page.get_by_label("Tick Diary").check()
    page.get_by_role("link", name="Export").click()
    expect(page.locator(".site", has_text="No feed").locator("h3")).to_have_text(["Diary"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download as OPML").click()
    feeds = [outline.get("xmlUrl") for outline in etree.parse(download.value.path()).iter("outline")]
    assert feeds == [f"{CRUMB}feed.xml", "https://films.example/feed.xml", None]
    page.get_by_role("button", name="Untick all").click()
    expect(page.locator(".notice")).to_contain_text("No blog is ticked")


def test_a_saved_topic_shows_its_week(visit):
    page = visit("?q=knitting+until:2020&language=en")
    page.get_by_label("Save this topic").check()
    page.reload()
    page.get_by_role("link", name="Follow").click()
    expect(page.locator(".news h2")).to_have_text("knitting")
    expect(page.locator(".post .facts a")).to_have_text(["Purl", "Purl", "Skein"])
    page.get_by_role("button", name="Forget").click()
    expect(page.locator(".notice")).to_contain_text("No saved topics")
