"""Who waits for whom, on a clock that the tests move."""

import asyncio
import random
from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

import pytest
from scrapy import Request
from scrapy.dupefilters import BaseDupeFilter
from scrapy.http import Response
from scrapy.settings import Settings

from blogspider.middlewares import Refused, pacing
from blogspider.model.pace import Pacer, Recipient
from blogspider.model.platforms import operator_by_generator
from blogspider.responses import as_fetched, failure_of
from blogspider.scheduler import OPERATOR_WIDTH, Scheduler

MONTH = {"Retry-After": "2592000"}


class Downloader:
    """The pacing middleware, with a sleep that only moves the clock."""

    def __init__(self, monkeypatch, delay):
        self.now, self.active = 1000.0, set()
        self.crawler = SimpleNamespace(
            settings=Settings({"DOWNLOAD_DELAY": delay}),
            get_downloader_middleware=lambda kind: self.middleware,
            stats=SimpleNamespace(inc_value=lambda name: None),
            engine=SimpleNamespace(downloader=self),
        )
        self.middleware = pacing.PacingMiddleware(self.crawler)
        monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: self.now))
        monkeypatch.setattr(pacing, "asyncio", SimpleNamespace(sleep=self._sleep, Lock=asyncio.Lock))
        monkeypatch.setattr(pacing, "is_closing", lambda crawler: False)

    def ask(self, host, status=200, headers=None, body=b"", address=None, **meta):
        """Returns how long the request waited."""
        self.request, began = Request(f"http://{host}/", meta=meta), self.now
        assert self.release(self.request) is None
        self.response = Response(self.request.url, status, headers, body, ip_address=address)
        self.middleware.process_response(self.request, self.response)
        return pytest.approx(self.now - began)

    def release(self, request):
        with pytest.raises(StopIteration) as end:
            self.middleware.process_request(request).send(None)
        return end.value.value

    async def _sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def paced(monkeypatch):
    return Downloader(monkeypatch, 1)


@pytest.fixture
def unpaced(monkeypatch):
    return Downloader(monkeypatch, 0)


def test_blogs_on_one_platform_share_the_pause_and_others_do_not_wait(paced):
    hosts = ["one.platform.example", "apart.example", "two.platform.example", "one.platform.example"]
    assert [paced.ask(host) for host in hosts] == [0, 0, 1, 1]


def test_the_pause_counts_from_when_a_slow_connection_was_made(paced):
    paced.release(first := Request("http://one.platform.example/"))
    paced.now += 0.75
    paced.middleware.request_sent(first)
    assert paced.ask("two.platform.example") == 1


def test_crawl_delay_holds_even_when_our_own_pause_is_off(unpaced):
    unpaced.ask("slow.example")  # Its robots.txt.
    assert [unpaced.ask("slow.example", crawl_delay=5) for _ in range(2)] == [5, 5]
    assert unpaced.ask("www2.slow.example") == 0


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_waited_out(unpaced, status):
    unpaced.ask("busy.example", status, {"Retry-After": "2"})
    assert not unpaced.request.meta.get("dont_retry")
    assert [unpaced.ask("busy.example") for _ in range(2)] == [2, 0]


def test_a_429_with_no_retry_after_slows_the_host_down_until_it_wears_off(unpaced):
    unpaced.ask("touchy.example", 429)
    assert not unpaced.request.meta.get("dont_retry")
    assert [unpaced.ask("touchy.example") for _ in range(3)] == [4, 4, 3.6]


def test_a_month_asked_by_one_tenant_is_its_own(paced):
    paced.ask("one.platform.example", 429, MONTH)
    assert paced.request.meta["dont_retry"]
    assert [paced.ask(f"{name}.platform.example") for name in ("two", "three")] == [1, 1]
    with pytest.raises(Refused) as refused:
        paced.ask("one.platform.example")
    assert (refused.value.reason, round(refused.value.wait / 86400)) == ("slow_down", 30)


def test_one_tenant_that_keeps_answering_429_slows_no_neighbour(paced):
    for _ in range(5):
        paced.ask("one.platform.example", 429)
    assert [paced.ask("two.platform.example") for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("headers", [MONTH, {}])
def test_several_tenants_slow_their_platform_but_not_for_long(paced, headers):
    waits = [paced.ask(f"{number}.platform.example", 429, headers) for number in range(8)]
    assert waits == [0, 1, 1, 4, 8, 16, 32, 64]
    with pytest.raises(Refused) as refused:
        paced.ask("other.platform.example")
    assert (refused.value.reason, refused.value.wait) == ("platform_busy", 3600)
    paced.now += 3600
    assert paced.ask("other.platform.example") == 0


@pytest.mark.parametrize(
    ("status", "headers", "body"),
    [
        (429, {"x-vercel-mitigated": "challenge", **MONTH}, b""),
        (429, {"content-type": "text/html"}, b"<html><title>Vercel Security Checkpoint</title><p>Wait</p>"),
        (202, {"x-amzn-waf-action": "challenge"}, b""),
        (202, {"sg-captcha": "challenge"}, b""),
        (202, {"content-type": "text/html"}, b"<html><title>Human Verification</title><p>Wait</p>"),
        (405, {"x-amzn-waf-action": "captcha"}, b""),
    ],
)
def test_a_challenge_is_no_rate_limit_and_is_not_retried(paced, status, headers, body):
    assert [paced.ask(f"{n % 4}.platform.example", status, headers, body) for n in range(6)] == [0] + [1] * 5
    failure = failure_of(as_fetched(paced.response), conditional=False)
    assert (failure.reason, failure.wait) == ("bot_challenge", 0)
    assert status != 429 or paced.request.meta["dont_retry"]  # Scrapy retries none of the others.


@pytest.mark.parametrize(
    ("address", "headers", "wait"), [("192.0.2.1", {}, 1), ("192.0.2.1", {"CF-Ray": "1"}, 0), (None, {}, 0)]
)
def test_hosts_at_one_address_share_a_pace_unless_it_is_a_cdns(paced, address, headers, wait):
    hosts = ["a.example", "b.example", "c.example"]
    for host in hosts:
        paced.ask(host, headers=headers, address=address)
    paced.now += 1
    assert [paced.ask(host) for host in [*hosts, "apart.example"]] == [0, wait, wait, 0]


def test_a_custom_domain_shares_the_pace_of_the_platform_that_its_generator_names(paced):
    names = ["TISTORY", "Tumblr (3.0; @me)", "http://wordpress.com/", "WordPress 6.1", "Ghost 5", None]
    operators = [operator_by_generator(name) for name in names]
    assert operators == ["tistory.com", "tumblr.com", "wordpress.com", None, None, None]
    assert [paced.ask("me.tistory.com"), paced.ask("me.example", platform=operators[0])] == [0, 1]


def test_requests_that_share_a_server_wait_in_the_scheduler(paced):
    scheduler, hosts = Scheduler(paced.crawler, BaseDupeFilter()), [f"site-{n}.example" for n in range(20)]

    def taken():
        paced.active, requests = set(), []
        while request := scheduler.next_request():
            paced.active.add(request)
            requests.append(request)
        return requests

    for host in hosts:
        scheduler.enqueue_request(Request(f"http://{host}/"))
    first, *others = taken()
    for host in hosts:  # Their robots.txt.
        paced.ask(host, address="192.0.2.1")
    began = paced.now
    for request in others:
        scheduler.enqueue_request(paced.release(request))
    assert (paced.now, len(others), len(taken())) == (began, 19, OPERATOR_WIDTH)
    assert paced.release(first) is None


@pytest.mark.parametrize("seed", range(5))
def test_whatever_happens_no_operator_is_asked_twice_in_a_second_and_idle_hosts_are_forgotten(seed):
    dice, pacer, now, sent = random.Random(seed), Pacer(1), 0, defaultdict(list)
    for _ in range(3000):
        now += dice.expovariate(2)
        operator = f"{dice.randrange(6)}.example"
        recipient = pacer.recipient(
            f"{dice.randrange(40)}.{operator}", operator, dice.choice([None, "0.example"])
        )
        if pacer.wait(recipient, now) > 0:
            continue
        pacer.sent(recipient, now)
        for name in {recipient.operator, recipient.server}:
            sent[name].append(now)
        pacer.note_address(recipient, dice.randrange(9))
        pacer.answered(recipient, now, now, failures=dice.randrange(2))
        pacer.rate_limited(recipient, now, dice.choice([0, 3])) if dice.random() < 0.02 else pacer.served(
            recipient
        )
    assert min(later - earlier for each in sent.values() for earlier, later in pairwise(each)) >= 1
    pacer.put_off(Recipient("away", "away", "away"), now, 86400)
    pacer.sent(Recipient("new", "new", "new"), now + 3600)
    assert (set(pacer.hosts), set(pacer.operators)) == ({"away", "new"}, {"new"})
