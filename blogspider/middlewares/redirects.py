"""The one place where an HTTP redirect is followed."""

from http.cookies import CookieError, SimpleCookie

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from blogspider.middlewares import Refused
from blogspider.model.answers import REDIRECTS, redirect_target
from blogspider.responses import as_fetched


class RedirectMiddleware(redirect.RedirectMiddleware):
    """A redirect that `meta["may_follow"](url)` refuses is the request's answer."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        target = redirect_target(as_fetched(response)) if response.status in REDIRECTS else None
        if target is None or not request.meta.get("may_follow", bool)(target):
            return response
        try:
            # Our reading of the address, which has lost any password.
            followed = super().process_response(request, response.replace(headers={"Location": target}))
        except IgnoreRequest:
            raise Refused("redirect_loop") from None
        except ValueError:
            raise Refused("bad_url") from None
        if isinstance(followed, Response):
            return response
        for name in ("If-None-Match", "If-Modified-Since"):
            followed.headers.pop(name, None)
        _pass_cookies(request, response, followed)
        return followed


def _pass_cookies(request: Request, response: Response, followed: Request) -> None:
    """Some sites redirect until their cookie comes back. It is kept for this chain of redirects alone."""
    jars: dict[str | None, SimpleCookie] = followed.meta.setdefault("redirect_cookies", {})
    jar = jars.setdefault(urlparse_cached(request).hostname, SimpleCookie())
    for header in response.headers.getlist("Set-Cookie"):
        try:
            jar.load(header.decode("latin-1").partition(";")[0])
        except CookieError:
            continue
    if cookies := jars.get(urlparse_cached(followed).hostname):
        followed.headers["Cookie"] = "; ".join(f"{each.key}={each.coded_value}" for each in cookies.values())
