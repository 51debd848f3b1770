"""The endpoints for visitors' requests. Nothing is fetched or erased before the owner agrees."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from blogspider.model import addresses
from blogspider.model.problems import FetchFailed
from blogspider.terminal import printable
from search_ui.api.console import Console, Upload
from search_ui.api.inbox import MAX_WAITING, Inbox, Kind, TooMany
from search_ui.api.owner import Owner
from search_ui.api.replies import as_json
from search_ui.errors import NotFound
from search_ui.opml import opml

MAX_NOTE_LENGTH = 1000


def _public_address(text: str) -> str:
    """In ASCII, so that the owner is not misled by letters that look like others."""
    text = text.strip()
    try:
        url = addresses.parse(text if "://" in text else f"https://{text}")
    except FetchFailed:
        url = None
    host = (url and url.raw_host) or ""
    if not re.fullmatch(r"[\w.:-]+", host) or re.search(r"\s|^[^/]*@", text) or not text.isprintable():
        raise ValueError("Give one http or https address")
    if addresses.is_plainly_private(host):
        raise ValueError("Give an address on the public web")
    return str(url)


def as_list(url: str) -> Upload:
    """As OPML, since a line of text could be read as several addresses."""
    return Upload("request.opml", opml("request", [{"url": url, "title": url, "feed_url": None}]))


class Asking(BaseModel):
    kind: Kind
    url: Annotated[str, Field(max_length=600), AfterValidator(_public_address)]
    note: Annotated[str, Field(max_length=MAX_NOTE_LENGTH)] = ""


class Dismissal(BaseModel):
    ids: list[str] = Field(max_length=3 * MAX_WAITING)


def visitor_requests(inbox: Inbox, console: Console, owner: Owner, *, is_open: bool) -> APIRouter:
    """They serve the page alone, so OpenAPI leaves them out."""
    routes, owner_only = APIRouter(prefix="/api", include_in_schema=False), [Depends(owner.admit)]

    @routes.post("/requests")
    def ask(request: Request, given: Asking) -> Response:
        if not is_open:
            raise HTTPException(404, "This site takes no requests")
        try:
            visitor = request.client.host if request.client else ""
            inbox.add(given.kind, given.url, printable(given.note).strip(), visitor)
        except TooMany as refusal:
            raise HTTPException(429, str(refusal), {"retry-after": "3600"}) from None
        return as_json({}, 202)

    @routes.get("/manage/requests", dependencies=owner_only)
    def waiting() -> Response:
        return as_json({"requests": inbox.waiting()})

    @routes.post("/manage/requests/{id}/accept", dependencies=owner_only)
    def accept(id: str) -> Response:
        if not (asked := next((each for each in inbox.waiting() if each.id == id), None)):
            raise NotFound("id", "This request is no longer waiting.")
        if asked.kind == "add":
            listed = console.read_list(as_list(asked.url))
            job = console.crawl(listed, follow_links=False, public_only=True)
        elif asked.kind == "remove":
            job = console.rule("remove", [asked.url], undo=False)
        else:
            job = console.take_down(asked.url, undo=False)
        inbox.discard([id])
        return as_json(job)

    @routes.post("/manage/requests/dismiss", dependencies=owner_only)
    def dismiss(given: Dismissal) -> Response:
        inbox.discard(given.ids)
        return as_json({})

    return routes
