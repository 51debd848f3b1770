"""Why an address gave no usable page: reasons that may pass, and reasons that last."""

from typing import NamedTuple

# The names are counters in the crawl's statistics; the phrases follow an address in messages.
PASSING = {
    "dns": "has a host name that does not resolve",
    "connection": "could not be connected to",
    "certificate": "has a certificate that is not trusted",
    "proxy": "could not be reached through the proxy",
    "timeout": "did not answer in time",
    "cut_off": "broke off its answer",
    "bad_reply": "sent an answer that is not valid HTTP",
    "forbidden": "refused access",
    "server_error": "answered with a server error",
    "slow_down": "asked crawlers to come back later",
    "platform_busy": "was put off because other sites on its platform asked crawlers to slow down",
    "robots_unreachable": "may not be fetched while the site's robots.txt fails",
    "bot_challenge": "answered with a challenge that only a browser can pass",
    "redirects_away": "redirects elsewhere",
    "not_a_feed": "does not answer with a feed",
    "empty_feed": "lists no posts",
    "broken_off": "breaks off before its end",
    "no_longer_a_post": "answers with something other than the post that it held",
    "notice": "shows a notice or a login in place of the blog",
    "reader_crashed": "could not be read within the limits",
    "not_indexed": "was read, but not all of it reached the index",
    "site_down": "was skipped because its site keeps failing",
}
LASTING = {
    "robots": "is closed to crawlers by robots.txt",
    "crawl_delay": "is on a site whose robots.txt asks for too long a pause between requests",
    "not_found": "was not found",
    "private_address": "is a private or local address, and was no seed of yours as one",
    "off_limits": "redirects to a site that discovery does not enter",
    "filtered": "was dropped by a Scrapy component",
    "bad_url": "is not an http or https address",
    "long_url": "is too long an address",
    "too_large": "is too large",
    "not_a_page": "is not a page or a feed",
    "redirect_loop": "redirects without end",
    "unreadable": "could not be read",
    "internal_error": "set off a fault in blogspider, which -v shows in full",
}
WALLS = ("bot_challenge", "forbidden")  # The site is up, and may leave other addresses open.


def phrase(reason: str) -> str:
    """Reasons not listed here are the extractor's, for a page that met one of its limits."""
    return PASSING.get(reason) or LASTING.get(reason) or f"met a reading limit ({reason.replace('_', ' ')})"


class FetchFailed(Exception):
    def __init__(self, reason: str, detail: str = "", wait: float = 0) -> None:
        """`wait` is how many seconds the site asked us to stay away."""
        super().__init__(reason, detail, wait)
        self.reason = reason
        self.detail = detail
        self.wait = wait

    def __str__(self) -> str:
        return phrase(self.reason) + (f" ({self.detail})" if self.detail else "")

    @property
    def may_pass(self) -> bool:
        return self.reason in PASSING


class Trouble(NamedTuple):
    subject: str  # Opens the sentence, as in "The feed https://...".
    failure: FetchFailed

    def __str__(self) -> str:
        return f"{self.subject} {self.failure}."
