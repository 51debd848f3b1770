"""Answers as JSON, as feeds and as subscription lists."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote, urlencode

import msgspec
from fastapi import Request, Response

from search_ui.atom import atom
from search_ui.news import Digest
from search_ui.news.wording import as_atom
from search_ui.opml import opml
from search_ui.publisher import Publisher
from search_ui.search import FoundPost

ATOM = "application/atom+xml"
OPML = "text/x-opml"


def as_json(answer: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(answer), status, media_type="application/json")


def publisher_of(request: Request) -> Publisher:
    publisher: Publisher = request.app.state.publisher
    return publisher


def site_url(request: Request) -> str:
    """Behind a proxy, the request does not tell under which path the site is."""
    return publisher_of(request).url or str(request.base_url)


def as_feed(request: Request, subject: str, posts: Iterable[FoundPost]) -> Response:
    asked = [pair for pair in request.query_params.multi_items() if pair[0] != "format"]
    page_url = f"{site_url(request)}?{urlencode([('tab', 'posts'), *asked])}"
    publisher = publisher_of(request)
    feed = atom(f"{publisher.name}: {subject}", _own_url(request), page_url, posts, publisher=publisher)
    return Response(feed, media_type=ATOM)


def as_news_feed(request: Request, topics: Sequence[str], digest: Digest) -> Response:
    page_url = f"{site_url(request)}?{urlencode({'q': topics[0]})}" if len(topics) == 1 else None
    return Response(
        as_atom(digest, topics, publisher_of(request), _own_url(request), page_url), media_type=ATOM
    )


def as_subscriptions(request: Request, subject: str, blogs: Iterable[msgspec.Struct]) -> Response:
    publisher, listed = publisher_of(request), map(msgspec.structs.asdict, blogs)
    return as_opml_file(subject, opml(f"{publisher.name}: {subject}", listed, publisher=publisher))


def as_opml_file(subject: str, document: bytes) -> Response:
    name = quote("-".join(["blogspider", *"".join(c if c.isalnum() else " " for c in subject[:60]).split()]))
    disposition = f"attachment; filename=blogspider.opml; filename*=UTF-8''{name}.opml"
    return Response(document, 200, {"content-disposition": disposition}, OPML)


def _own_url(request: Request) -> str:
    asked = urlencode(request.query_params.multi_items())
    return f"{site_url(request)}{request.scope['path'].lstrip('/')}?{asked}"
