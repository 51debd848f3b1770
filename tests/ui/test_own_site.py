"""The operator's name and contact, a sub-path behind nginx, and visitors' requests."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import feedparser
import httpx
import pytest
from lxml import etree
from playwright.sync_api import expect
from pydantic import ValidationError

from blogspider.errors import BadInput
from blogspider.model import clock
from blogspider.seeds import seeds_in_text
from search_ui.api import inbox as limits
from search_ui.api.front_page import front_page
from search_ui.api.inbox import Inbox, TooMany
from search_ui.api.visitor_requests import Asking, as_list
from search_ui.opml import opml
from search_ui.publisher import Publisher
from tests.crawl.sites import Site, crawl, exported
from tests.support.commands import ROOT
from tests.ui.serving import KEY, OWNER, serving

NAME, ABOUT, CONTACT = "빵 <b>Ring</b> & $name", 'Bakers who "write".', "owner@ring.example"


@pytest.mark.parametrize(
    ("contact", "head", "link"),
    [
        (
            "mailto:a@b.example",
            {"ownerName": "blogspider", "ownerEmail": "a@b.example"},
            "mailto:a@b.example",
        ),
        (
            "https://b.example/",
            {"ownerName": "blogspider", "ownerId": "https://b.example/"},
            "https://b.example/",
        ),
        ("javascript:alert(1)", {"ownerName": "blogspider (javascript:alert(1))"}, None),
        ("", {}, None),
    ],
)
def test_a_contact_is_a_link_only_if_it_is_an_address(contact, head, link):
    publisher = Publisher.from_env({"BLOGSPIDER_CONTACT": contact})
    written = etree.fromstring(opml("T", publisher=publisher)).find("head")
    assert {each.tag: each.text for each in written} == {"title": "T", **head}
    links = etree.HTML(front_page(publisher)).xpath("//footer/a[not(@hidden)]/@href")
    assert links == ["openapi.json", *filter(None, [link])]


def test_a_wrong_site_address_is_named():
    with pytest.raises(BadInput, match="BLOGSPIDER_SITE_URL"):
        Publisher.from_env({"BLOGSPIDER_SITE_URL": "/blogs"})


@pytest.mark.parametrize(
    "url", ["", "javascript:alert(1)", "127.1", "http://[::1]/", "nas", "a.example b.example", "me@a.example"]
)
def test_a_request_names_one_public_address(url):
    with pytest.raises(ValidationError):
        Asking(kind="add", url=url)


@pytest.mark.parametrize("path", ["", "a,b", ",http://b.example/", ";https://b.example/", "?a=1&b=2"])
def test_a_suggestion_is_crawled_as_the_one_address_that_the_owner_saw(path):
    url = Asking(kind="add", url=f"https://a.example/{path}").url
    assert seeds_in_text(as_list(url).content.decode(), "request").urls == [url]


def test_requests_are_limited_by_visitor_by_hour_and_in_all(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALL_AN_HOUR", 8)
    monkeypatch.setattr(limits, "MAX_WAITING", 10)
    inbox = Inbox(tmp_path / "requests.json")

    def taken(hour, visitors, kind="add"):
        monkeypatch.setattr(clock, "source", lambda: datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=hour))
        before = len(inbox.waiting())
        for visitor in visitors:
            with suppress(TooMany):
                inbox.add(kind, f"https://a.example/{hour}/{before}/{visitors.index(visitor)}", "", visitor)
        return len(inbox.waiting()) - before

    crowd = [f"192.0.2.{number}" for number in range(20)]
    assert taken(0, [f"2001:db8::{number}" for number in range(9)]) == 5
    assert taken(0, crowd) == 3
    assert taken(1, crowd) == 2
    assert taken(1, crowd[:1] * 3, "remove") == 1
    assert Inbox(tmp_path / "requests.json").waiting() == inbox.waiting()
    assert "192.0.2" not in (tmp_path / "requests.json").read_text()


def test_by_default_no_request_is_taken(api):
    assert api.post("api/requests", json={"kind": "add", "url": "a.example"}).status_code == 404


@contextmanager
def nginx(folder, port, upstream):
    """With the configuration that the manual gives."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("BLOGSPIDER_TEST_BROWSER") == "required" else pytest.skip)("No nginx.")
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/sharing.md").read_text(), re.DOTALL)[1]
    temporary = "".join(
        f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} "
        f"server {{ listen 127.0.0.1:{port}; {location.replace('http://127.0.0.1:8000/', upstream)} }} }}"
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def test_a_named_site_under_a_sub_path_takes_requests(cli, run_process, env, web, visit, tmp_path):
    old, new = Site(web, "http://old.example/"), Site(web, "http://new.example/", posts=1, whole=True)
    crawl(partial(run_process, env), old.home)  # The browser's event loop is running in this process.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    base = f"http://127.0.0.1:{port}/blogs/"
    site = {"NAME": NAME, "DESCRIPTION": ABOUT, "URL": base.rstrip("/"), "REQUESTS": "true"}
    env |= {f"BLOGSPIDER_SITE_{name}": value for name, value in site.items()} | {
        "BLOGSPIDER_CONTACT": CONTACT
    }
    with serving(env) as upstream, nginx(tmp_path, port, upstream), httpx.Client(base_url=base) as api:
        feed = feedparser.parse(api.get("api/posts?q=note&format=atom").content).feed
        assert (feed.title, feed.subtitle, feed.author_detail.email) == (f"{NAME}: note", ABOUT, CONTACT)
        assert all(link.href.startswith(base) for link in feed.links)
        assert (
            etree.fromstring(api.get("api/posts?q=note&format=opml").content).findtext("*/ownerName") == NAME
        )
        assert f"{base}?q=" in api.get("opensearch.xml").text
        assert api.get("api/status").json()["program"] == "blogspider"

        page = visit(base=base)  # It fails on any request outside the sub-path.
        expect(page).to_have_title(NAME)
        for text in (NAME, ABOUT, CONTACT):
            expect(page.get_by_text(text)).to_be_visible()
        page.get_by_role("link", name="Suggest or remove a blog").click()
        page.get_by_label("Add a blog").check()
        page.get_by_label("Address", exact=True).fill(new.home)
        page.get_by_label("Why").fill("<img src=x> It is good.")
        web.log.clear()
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text("Thank you")).to_be_visible()
        answers = [
            api.post(
                "api/requests",
                json={"kind": "remove_post", "url": url},
                headers={"x-forwarded-for": f"192.0.2.{n}"},
            )
            for n, url in enumerate([*old.urls, *old.urls])
        ]
        assert [answer.status_code for answer in answers] == [202] * 5 + [429]
        first = api.get("api/manage/requests", headers=OWNER).json()["requests"][0]
        assert api.get("api/manage/requests").status_code == 401
        assert api.post(f"api/manage/requests/{first['id']}/accept", json={}).status_code == 401
        assert web.log == []

        page = visit(f"?view=manage#key={KEY}", base=base)
        requests = page.locator(".request")
        expect(requests.first).to_contain_text("<img src=x> It is good.")
        requests.first.get_by_role("button", name="Add").click()
        expect(requests).to_have_count(3)
        requests.first.get_by_role("button", name="Erase").click()
        page.get_by_role("dialog").get_by_role("button", name="Erase").click()
        expect(requests).to_have_count(2)
        page.get_by_role("button", name="Dismiss all").click()
        page.get_by_role("dialog").get_by_role("button", name="Dismiss").click()
        expect(page.get_by_text("Visitors’ requests")).to_be_hidden()
        while states := {j["state"] for j in api.get("api/manage/jobs", headers=OWNER).json()["jobs"]} - {
            "done"
        }:
            assert states <= {"waiting", "running"}
            time.sleep(0.3)
    assert sorted(post["url"] for post in exported(cli)) == new.urls + old.urls[1:]
