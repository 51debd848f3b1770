"""Answers as JSON, as feeds and as subscription lists."""

from collections.abc import Iterable, Sequence
from urllib.parse import quote, urlencode

import msgspec
from fastapi import Request, Response

from search_ui.atom import atom
from search_ui.news import Digest
from search_ui.news.wording import as_atom
from search_ui.opml import opml
from search_ui.search import FoundPost

ATOM = "application/atom+xml"
OPML = "text/x-opml"


def as_json(answer: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(answer), status, media_type="application/json")


def as_feed(request: Request, subject: str, posts: Iterable[FoundPost]) -> Response:
    asked = [pair for pair in request.query_params.multi_items() if pair[0] != "format"]
    page_url = f"{request.base_url}?{urlencode([('tab', 'posts'), *asked])}"
    return Response(atom(f"blogspider: {subject}", _own_url(request), page_url, posts), media_type=ATOM)


def as_news_feed(request: Request, topics: Sequence[str], digest: Digest) -> Response:
    page_url = f"{request.base_url}?{urlencode({'q': topics[0]})}" if len(topics) == 1 else None
    return Response(as_atom(digest, topics, _own_url(request), page_url), media_type=ATOM)


def as_subscriptions(subject: str, blogs: Iterable[msgspec.Struct]) -> Response:
    return as_opml_file(subject, opml(f"blogspider: {subject}", map(msgspec.structs.asdict, blogs)))


def as_opml_file(subject: str, document: bytes) -> Response:
    name = quote("-".join(["blogspider", *"".join(c if c.isalnum() else " " for c in subject[:60]).split()]))
    disposition = f"attachment; filename=blogspider.opml; filename*=UTF-8''{name}.opml"
    return Response(document, 200, {"content-disposition": disposition}, OPML)


def _own_url(request: Request) -> str:
    asked = urlencode(request.query_params.multi_items())
    return f"{request.base_url}{request.scope['path'].lstrip('/')}?{asked}"
