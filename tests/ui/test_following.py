"""Ticks, saved topics and recommendations."""

import re

from lxml import etree
from playwright.sync_api import expect

from tests.ui.corpus import CRUMB
from tests.ui.serving import KEY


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
    expect(page.locator(".news > p")).to_contain_text(
        re.compile("10 new posts from 2 blogs.* last read .*202")
    )
    expect(page.get_by_role("button", name="Check now")).to_have_count(0)
    page.get_by_role("button", name="Forget").click()
    expect(page.locator(".notice")).to_contain_text("No saved topics")


def test_a_dropped_subscription_list_gives_new_blogs_with_reasons(visit):
    outlines = "".join(f'<outline xmlUrl="https://{name}.example/feed.xml"/>' for name in ("skein", "new"))
    page = visit(f"?q=sourdough#key={KEY}")
    dropped = page.evaluate_handle(
        "(text) => { const d = new DataTransfer(); d.items.add(new File([text], 'a.opml')); return d; }",
        f"<opml><body>{outlines}</body></opml>",
    )
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    expect(page.locator(".site h3").first).to_have_text("Purl")
    expect(page.locator(".site .why").first).to_have_text("Because you read Skein")
    expect(page.locator(".warning")).to_contain_text("1 blog of yours is not here yet")
    expect(page.get_by_role("button", name="Add them")).to_be_visible()
    page.locator("#subscriptions").set_input_files({"name": "a.pdf", "mimeType": "", "buffer": b"%PDF-1.4"})
    expect(page.locator("#toast")).to_contain_text("no usable address in a.pdf")


def test_more_like_these_speaks_of_ticks_and_leaves_out_the_dropped_list(visit):
    page = visit("?blog=skein.example")
    page.get_by_label("Tick Skein").check()

    def more_like_these():
        page.get_by_role("link", name="Export").click()
        page.get_by_role("button", name="More like these").click()
        expect(page.locator("main")).to_contain_text("Going by 1 ticked blog")

    more_like_these()
    expect(page.locator(".site", has_text="Purl").locator(".why")).to_have_text(
        "Like Skein, which you ticked"
    )
    page.locator("#subscriptions").set_input_files(
        {"name": "a.txt", "mimeType": "", "buffer": b"purl.example"}
    )
    expect(page.locator(".site .why").first).to_have_text("Because you read Purl")
    more_like_these()
    expect(page.locator("main")).not_to_contain_text("Purl")


def test_more_like_this_is_a_search_on_every_tab(visit):
    page = visit("?blog=skein.example")
    page.get_by_role("link", name="More like this").click()
    expect(page.locator(".blog h2").first).to_have_text("Purl")
    expect(page.locator(".tally")).to_contain_text("like skein.example")
    page.get_by_role("link", name="Posts", exact=True).click()
    expect(page.locator(".post .facts a").first).to_have_text("Purl")
    expect(page.locator("main")).not_to_contain_text("Skein")


def test_lines_of_a_list_that_are_no_address_are_named(visit):
    page = visit("?view=follow&tab=recommend")
    upload = {"name": "mine.txt", "mimeType": "", "buffer": b"skein.example\nhtp:/purl.example\n"}
    page.locator("#subscriptions").set_input_files(upload)
    page.get_by_text("Parts of the list could not be used").click()
    expect(page.get_by_text("htp:/purl.example")).to_have_text(re.compile(r"^mine\.txt"))
