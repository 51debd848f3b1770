"""Hostile sites cost only their own pages, and nothing leads the crawler to a private address."""

import asyncio
import gzip
import resource
import socket
import ssl
import subprocess
import sys
import time
import zlib
from ipaddress import IPv4Address
from pathlib import Path

import psutil
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from blogspider.handler import PublicResolver
from blogspider.model import addresses
from blogspider.model.problems import FetchFailed
from tests.crawl.sites import Site, crawl, exported, post_urls, prose, refresh, with_startup_code
from tests.support.web import Answer, Web, redirect

MEMORY_CAP = 3 << 30
RESOLVE_TO_LOOPBACK = (  # As a hostile DNS record can.
    "import socket\n"
    "socket.getaddrinfo = lambda host, *a, real=socket.getaddrinfo, **k: "
    "real('127.0.0.1' if str(host).endswith('.example') else host, *a, **k)"
)


def link_from_home(web, site, *urls):
    links = "".join(f'<a href="{url}">more</a>' for url in urls)
    web.pages[site.home] = web.pages[site.home].replace("</main>", links + "</main>")


def drip():
    for _ in range(600):
        yield b"<p>"
        time.sleep(0.1)


def bomb():
    packer = zlib.compressobj(wbits=31)
    return b"".join(packer.compress(bytes(1 << 20)) for _ in range(200)) + packer.flush()


def test_hostile_pages_cost_only_themselves(cli, env, web, tmp_path):
    with_startup_code(env, tmp_path, "import blogspider.settings as s; s.DOWNLOAD_TIMEOUT = 5")
    site, calendar, laughs = (Site(web, f"http://{name}.example/") for name in ("a", "calendar", "laughs"))
    hostile = {
        "huge": Answer(bytes(1 << 20) for _ in range(100)),
        "bomb": Answer(bomb(), headers={"content-encoding": "gzip"}),
        "drip": Answer(drip()),
        "loop": redirect("/loop-back"),
        "deep": "<html><body>" + "<div>" * 100_000 + "down here",
        "links": "<html><body>" + "".join(f'<a href="http://h{n}.example/">{n}</a>' for n in range(100_000)),
        "file": redirect("file:///etc/passwd"),
        "long": redirect("/" + "x" * 5000),
    }
    web.pages.update({site.home + name: page for name, page in hostile.items()})
    web.pages[site.home + "loop-back"] = redirect("/loop")
    link_from_home(web, site, *(site.home + name for name in hostile))
    web.pages[site.urls[0]] = web.pages[site.urls[0]].replace(">walking<", f">{'w' * 100_000}<")
    web.pages[calendar.home + "day/*"] = lambda request: (
        f'<html><title>Days</title><a href="/day/n{int(request.url.rpartition("n")[2]) + 1}">Next</a></html>'
    )
    link_from_home(web, calendar, calendar.home + "day/n1")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    web.pages[laughs.feed] = (
        f'<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]><rss><channel><title>&e9;</title>'
        "</channel></rss>"
    )

    def cap_memory():
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    seeds = [site.home, calendar.home, laughs.home]
    done = cli("run", *seeds, "--depth", 0, "--delay", 0, check=True, timeout=180, preexec_fn=cap_memory)
    assert post_urls(cli) == site.urls + calendar.urls + laughs.urls
    for counted in (
        "too large 2",
        "timeout 1",
        "redirect loop 1",
        "too deep 1",
        "too many links 1",
        "long url 1",
    ):
        assert counted in done.stderr
    assert "A long run of pages without a post stopped 1 blog" in done.stderr
    assert f"{site.home}drip did not answer in time" in cli("status", site.home).stdout


def test_a_page_that_crashes_its_worker_costs_only_itself(cli, env, web, tmp_path):
    with_startup_code(
        env,
        tmp_path,
        "import os, blogspider.crawl.pages.parsing as r\n"
        "r.read_page = lambda got, read=r.read_page: os._exit(139) if b'poison' in got.body else read(got)",
    )
    site = Site(web, "http://a.example/", posts=20, feed=False)
    poisoned = site.entries[7]
    poisoned.text += " poison"
    site.publish()
    assert "reader crashed 1" in crawl(cli, site.home).stderr
    assert post_urls(cli) == [url for url in site.urls if url != site.url(poisoned)]


def test_only_the_seeds_own_host_and_port_may_be_private(cli, env, tmp_path):
    with Web() as named, Web() as other:
        port = other.url.rpartition(":")[2]
        with_startup_code(env, tmp_path, RESOLVE_TO_LOOPBACK)
        inside = [
            f"http://{host}:{port}/" for host in ("127.0.0.1", "localhost", "2130706433", "inner.example")
        ]
        site = Site(named, named.url + "/", links=dict.fromkeys(inside, "a friend"))
        feeds = "".join(
            f'<link rel="alternate" type="application/rss+xml" href="{url}rss">' for url in inside
        )
        named.pages[site.home] = named.pages[site.home].replace("<head>", "<head>" + feeds)
        named.pages[site.home + "robots.txt"] = f"Sitemap: {inside[0]}sitemap.xml"
        named.pages[site.home + "away"] = named.pages[site.home + "sitemap.xml"] = redirect(inside[3])
        link_from_home(named, site, site.home + "away")
        assert "private address" in crawl(cli, site.home, depth=1).stderr
        site.add("fresh")
        refresh(cli)
        assert post_urls(cli) == site.urls
        assert other.log == []


def test_a_seed_that_was_public_cannot_turn_private_later(cli, env, web, tmp_path):
    with Web() as inside:
        home = inside.url.replace("127.0.0.1", "turncoat.example") + "/"
        site = Site(web, home)
        crawl(cli, site.home)  # Through the proxy, as a public site.
        env["no_proxy"] = "turncoat.example,127.0.0.1"
        with_startup_code(env, tmp_path, RESOLVE_TO_LOOPBACK)
        assert "private address" in refresh(cli).stderr
        assert "is a private or local address" in crawl(cli, site.home, check=False).stderr
        assert inside.log == []


def test_a_name_that_is_private_when_given_stays_open_but_not_to_a_list_from_the_web(cli, env, tmp_path):
    with Web() as named, Web() as other:
        with_startup_code(env, tmp_path, RESOLVE_TO_LOOPBACK)
        site = Site(named, named.url.replace("127.0.0.1", "intranet.example") + "/")
        named.pages = {
            url.replace("intranet.example", "127.0.0.1"): page for url, page in named.pages.items()
        }
        named.pages[named.url + "/list.txt"] = (
            f"{other.url}/\n{named.url}/blog/\n{other.url.replace('127.0.0.1', 'x.example')}/"
        )
        assert "private address 3" in crawl(cli, site.home, named.url + "/list.txt").stderr
        assert post_urls(cli) == site.urls
        named.log.clear()
        refresh(cli)
        assert named.requested(304) == [named.url + "/feed.xml"]
        assert other.log == []


def test_a_proxy_is_not_asked_for_private_addresses_and_its_password_stays_secret(cli, env, web, tmp_path):
    env["http_proxy"] = env["https_proxy"] = web.url.replace("//", "//someone:hunter2@")
    env["no_proxy"] = "direct.example"
    with_startup_code(
        env,
        tmp_path,
        "import socket\n"
        "socket.getaddrinfo = lambda host, *a, real=socket.getaddrinfo, **k: "
        "real('127.0.0.1' if host == 'direct.example' else host, *a, **k)",
    )
    with Web() as direct:
        targets = ["http://127.0.0.1:1/", "http://[::1]:1/", "http://printer.local/", "http://intranet/"]
        targets.append(direct.url.replace("127.0.0.1", "direct.example") + "/")
        web.pages.update({f"http://r{n}.example/": redirect(url) for n, url in enumerate(targets)})
        site = Site(web, "http://a.example/")
        web.pages[site.urls[0]] = Answer(web.pages[site.urls[0]], headers={"set-cookie": "id=hunter2"})
        seeds = [f"http://r{n}.example/" for n in range(len(targets))]
        done = crawl(cli, "http://me:hunter2@a.example/", "https://tls.example/", *seeds, options=["-v"])
        assert direct.log == []
    assert "private address 5" in done.stderr
    assert all(url.split("/")[2].partition(":")[0].endswith(".example") for url in web.requested())
    assert post_urls(cli) == site.urls
    archives = [
        gzip.decompress(path.read_bytes()) for path in Path(env["BLOGSPIDER_HOME"]).rglob("*.warc.gz")
    ]
    assert any(prose(site.home + "note-0").encode() in archive for archive in archives)
    for text in (done.stdout, done.stderr, exported(cli), cli("status").stdout, archives):
        assert "hunter2" not in str(text)


def test_certificates_are_verified(cli, env, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Web(tls=tls) as server:
        site = Site(server, server.url + "/")
        done = crawl(cli, site.home, check=False)
        assert (done.returncode, server.log) == (1, [])
        assert "has a certificate that is not trusted" in done.stderr
        env["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
        authority.cert_pem.write_to_path(env["SSL_CERT_FILE"])
        crawl(cli, site.home)
    assert post_urls(cli) == site.urls


def test_a_crawl_listens_on_no_port(env, web):
    site = Site(web, "http://a.example/", posts=40)
    command = [sys.executable, "-m", "blogspider", "run", site.home]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            while len(web.log) < 2 and process.poll() is None:
                time.sleep(0.05)
            family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
            assert [c for member in family for c in member.net_connections() if c.status == "LISTEN"] == []
        finally:
            process.kill()


@given(
    st.sampled_from(["10.0.0.0", "127.0.0.0", "169.254.0.0", "172.16.0.0", "192.168.0.0", "100.64.0.0"]),
    st.integers(0, 65535),
)
def test_no_spelling_of_a_private_address_passes(network, offset):
    address = IPv4Address(network) + offset
    number = int(address)
    wide = str(address).translate(str.maketrans("0123456789.", "０１２３４５６７８９。"))
    spellings = [address, number, hex(number), f"0{number:o}", f"{address}.", wide]
    spellings += [
        f"[::ffff:{address}]",
        f"[64:ff9b::{address}]",
        f"[2002:{number >> 16:x}:{number & 65535:x}::]",
    ]
    for host in spellings:
        assert addresses.is_plainly_private(addresses.parse(f"http://{host}/").raw_host), host


@pytest.mark.parametrize(
    "url", ["file:///etc/passwd", "ftp://a.example/", "http:///x", "http://a.example:99999/"]
)
def test_only_http_and_https_addresses_parse(url):
    with pytest.raises(FetchFailed, match="not an http"):
        addresses.parse(url)


def test_one_private_record_among_public_ones_is_refused():
    class Answers:
        def __init__(self, *hosts):
            self.hosts = hosts

        async def resolve(self, host, port, family):
            return [{"host": address} for address in self.hosts]

    def resolve(*hosts):
        return asyncio.run(PublicResolver(Answers(*hosts)).resolve("a.example", 80, socket.AF_UNSPEC))

    assert len(resolve("93.184.216.34", "2606:2800:220:1::1")) == 2
    with pytest.raises(FetchFailed, match="private"):
        resolve("93.184.216.34", "10.0.0.5")
