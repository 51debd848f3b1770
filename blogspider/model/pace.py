"""When the next request may go. It is told the time, in seconds, and never sleeps."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from blogspider.model.problems import FetchFailed

LONGEST_WAIT = 120  # A site that asks for more is left for a later refresh.
FIRST_RETRY_SECONDS = 0.25
FIRST_SLOWDOWN_SECONDS = 4  # After a 429 with no Retry-After. It doubles with each, and wears off.
SLOWDOWN_KEPT = 0.9
GIVEN_UP_SECONDS = 3600  # Once the pause would be longer than we wait.
SEVERAL_HOSTS = 3  # So many must answer 429 before their neighbours are slowed.
LATEST_ARRIVAL = 0.25  # How long a request may travel. The pause is meant as the server sees it.
MEMORY_SECONDS = 600  # Of an idle pace, and of a host's 429.
SERVERS_KEPT = 50_000


class Recipient(NamedTuple):
    """Whose paces a request counts against."""

    host: str
    operator: str  # By the host's name.
    server: str  # The operator whose machines answer, which for a custom domain is another.


@dataclass(slots=True)
class Pace:
    opens_at: float = 0
    answered_at: float = 0
    slowdown: float = 0
    crawl_delay: float = 0

    def hold(self, until: float) -> None:
        self.opens_at = max(self.opens_at, until)

    def slow_down(self, now: float) -> None:
        if (doubled := max(2 * self.slowdown, FIRST_SLOWDOWN_SECONDS)) < LONGEST_WAIT:
            self.slowdown = doubled
        self.hold(now + (doubled if doubled < LONGEST_WAIT else GIVEN_UP_SECONDS))


class Pacer:
    """All hosts of an operator or a server share `delay`. With none, each host stands alone."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.hosts: dict[str, Pace] = defaultdict(Pace)
        self.operators: dict[str, Pace] = defaultdict(Pace)
        self._limiting: dict[str, dict[str, float]] = {}  # By operator: since when each host has sent 429s.
        self._first_at = LRUCache[str, str](SERVERS_KEPT)  # The first operator that was met at an address.
        self._server_of = LRUCache[str, str](SERVERS_KEPT)  # Only of hosts that are at another's address.
        self._forgot_at = 0.0

    def recipient(self, host: str, operator: str, platform: str | None = None) -> Recipient:
        return Recipient(host, operator, platform or self._server_of.get(host, operator))

    def note_address(self, recipient: Recipient, address: str) -> None:
        if (
            self.delay
            and (server := self._first_at.setdefault(address, recipient.operator)) != recipient.operator
        ):
            self._server_of[recipient.host] = server

    def note_crawl_delay(self, recipient: Recipient, seconds: float) -> None:
        host = self.hosts[recipient.host]
        host.crawl_delay = seconds
        host.hold(host.answered_at + seconds)

    def pause(self, recipient: Recipient) -> float:
        """The seconds between two requests, as things stand."""
        host = self.hosts[recipient.host]
        return max(host.crawl_delay, self.delay + max(p.slowdown for p in (host, *self._shared(recipient))))

    def wait_for_host(self, recipient: Recipient, now: float) -> float:
        """Raises FetchFailed if it is too long."""
        if (wait := self.hosts[recipient.host].opens_at - now) > LONGEST_WAIT + self.delay:
            raise FetchFailed("slow_down", f"in {wait:,.0f} s", wait)
        return wait

    def wait(self, recipient: Recipient, now: float) -> float:
        """For the host and for all that it shares. Raises FetchFailed if it is too long."""
        own = self.wait_for_host(recipient, now)
        shared = max((pace.opens_at - now for pace in self._shared(recipient)), default=0)
        if shared > LONGEST_WAIT + self.delay:
            raise FetchFailed("platform_busy", wait=shared)
        return max(own, shared)

    def sent(self, recipient: Recipient, now: float) -> None:
        host = self.hosts[recipient.host]
        host.hold(now + max(host.crawl_delay, host.slowdown))
        for pace in self._shared(recipient):
            pace.hold(now + self.delay + pace.slowdown)
        if now - self._forgot_at > MEMORY_SECONDS:
            self._forget(now)

    def answered(self, recipient: Recipient, now: float, sent_at: float, *, failures: int = 0) -> None:
        """`failures`: how often this request has failed, if it just has."""
        host = self.hosts[recipient.host]
        host.answered_at = now
        host.hold(now + max(host.crawl_delay, FIRST_RETRY_SECONDS * 2 ** (failures - 1) if failures else 0))
        for pace in self._shared(recipient):
            pace.hold(min(now, sent_at + LATEST_ARRIVAL) + self.delay)

    def served(self, recipient: Recipient) -> None:
        for pace in (self.hosts[recipient.host], *self._shared(recipient)):
            pace.slowdown *= SLOWDOWN_KEPT

    def put_off(self, recipient: Recipient, now: float, seconds: float) -> None:
        self.hosts[recipient.host].hold(now + seconds)

    def rate_limited(self, recipient: Recipient, now: float, asked: float) -> None:
        """`asked` is the Retry-After, or 0. A long wait belongs to the host alone."""
        if asked:
            self.put_off(recipient, now, asked)
        else:
            self.hosts[recipient.host].slow_down(now)
        for name in self._sharing(recipient):
            hosts = self._limiting.setdefault(name, {})
            if recipient.host not in hosts:  # However often one host says so, it counts once.
                hosts[recipient.host] = now
                if len(hosts) >= SEVERAL_HOSTS:
                    self.operators[name].slow_down(now)
                    self.operators[name].hold(now + (asked if asked <= LONGEST_WAIT else 0))

    def _sharing(self, recipient: Recipient) -> set[str]:
        return {recipient.operator, recipient.server} if self.delay else set()

    def _shared(self, recipient: Recipient) -> list[Pace]:
        return [self.operators[name] for name in self._sharing(recipient)]

    def _forget(self, now: float) -> None:
        self._forgot_at, long_ago = now, now - MEMORY_SECONDS
        for paces in (self.hosts, self.operators):
            for name in [name for name, pace in paces.items() if pace.opens_at < long_ago]:
                del paces[name]
        self._limiting = {
            name: recent
            for name, hosts in self._limiting.items()
            if (recent := {host: since for host, since in hosts.items() if since > long_ago})
        }
