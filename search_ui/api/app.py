"""The web application: the API, the page, and the handling of errors."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from blogspider import __version__
from blogspider.errors import BlogspiderError, EngineError, NothingIndexed
from search_ui import opensearch
from search_ui.api.browsing import add_browsing
from search_ui.api.connection import EngineConnection
from search_ui.api.console import Console
from search_ui.api.front_page import STATIC, front_page
from search_ui.api.guard import Guard
from search_ui.api.inbox import Inbox
from search_ui.api.managing import managing
from search_ui.api.openapi import Answers
from search_ui.api.owner import Owner
from search_ui.api.problems import explain
from search_ui.api.replies import site_url
from search_ui.api.routes import add_routes
from search_ui.api.visitor_requests import visitor_requests
from search_ui.directory.cache import DirectoryCache
from search_ui.publisher import Publisher


def create_app(
    engine: EngineConnection,
    console: Console,
    owner: Owner,
    names: Collection[str] | None,
    program: str,
    home: Path,
    publisher: Publisher,
    inbox: Inbox,
) -> ASGIApp:
    """`names` are the host names to answer to, beside localhost and IP addresses. None means any.

    `program` is how advice calls the command line.
    """
    app = FastAPI(
        title="blogspider",
        summary="Which blogs are really about this topic?",
        version=__version__,
        servers=[{"url": publisher.url.rstrip("/")}] if publisher.url else None,
        openapi_url=None,  # With its own would come two documentation pages that load from other hosts.
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.publisher = publisher
    answers, html = Answers(), front_page(publisher)
    add_routes(app, engine, console, program, answers)
    add_browsing(app, engine, DirectoryCache(home), answers)
    app.include_router(managing(engine, console, owner))
    app.include_router(visitor_requests(inbox, console, owner, is_open=publisher.requests))

    @app.get("/openapi.json", include_in_schema=False)
    async def api_description() -> Response:
        return JSONResponse(app.openapi() | {"components": answers.components()})

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(html)

    @app.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    def health() -> Response:
        with suppress(NothingIndexed):  # A new service is healthy.
            engine.store().count("blogs", {"match_none": {}})
        return JSONResponse({"status": "ok"})

    @app.get("/opensearch.xml", include_in_schema=False)
    async def search_description(request: Request) -> Response:
        body = opensearch.description(site_url(request), publisher)
        return Response(body, media_type="application/opensearchdescription+xml")

    app.mount("/static", StaticFiles(directory=STATIC))

    def answer_error(request: Request, error: Exception) -> Response:
        if isinstance(error, EngineError):
            engine.forget()
        status, problem = explain(error, "q" if request.method == "GET" else None)
        if isinstance(error, NothingIndexed):
            problem.message, problem.remedy = engine.why_empty()
        if problem.remedy not in (None, "wait"):
            problem.command = f"{program} {problem.remedy}"
            problem.message += f" Run: {problem.command}"
        response = problem.response(status)
        if "format" in request.query_params and request.headers.get("accept", "").startswith("text/html"):
            response = PlainTextResponse(problem.message, status)  # A person followed a link to a feed.
        response.headers.update(getattr(error, "headers", None) or {})
        return response

    for kind in (BlogspiderError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, answer_error)
    return Guard(app, names)
