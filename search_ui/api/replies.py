"""Answers as JSON, as feeds and as subscription lists."""

from collections.abc import Iterable
from urllib.parse import quote, urlencode

import msgspec
from fastapi import Request, Response

from search_ui.atom import atom
from search_ui.opml import opml
from search_ui.search import FoundPost

ATOM = "application/atom+xml"
OPML = "text/x-opml"


def as_json(answer: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(answer), status, media_type="application/json")


def as_feed(request: Request, subject: str, posts: Iterable[FoundPost]) -> Response:
    asked = request.query_params.multi_items()
    feed_url = f"{request.base_url}{request.scope['path'].lstrip('/')}?{urlencode(asked)}"
    page_url = f"{request.base_url}?{urlencode([('tab', 'posts'), *(p for p in asked if p[0] != 'format')])}"
    return Response(atom(f"blogspider: {subject}", feed_url, page_url, posts), media_type=ATOM)


def as_subscriptions(subject: str, blogs: Iterable[msgspec.Struct]) -> Response:
    name = quote("-".join(["blogspider", *"".join(c if c.isalnum() else " " for c in subject[:60]).split()]))
    disposition = f"attachment; filename=blogspider.opml; filename*=UTF-8''{name}.opml"
    document = opml(f"blogspider: {subject}", map(msgspec.structs.asdict, blogs))
    return Response(document, 200, {"content-disposition": disposition}, OPML)
