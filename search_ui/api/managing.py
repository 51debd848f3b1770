"""The owner's endpoints. They serve the page alone, so OpenAPI leaves them out."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from search_ui.api import parameters as takes
from search_ui.api.connection import EngineConnection
from search_ui.api.console import Console, Upload
from search_ui.api.owner import Owner
from search_ui.api.replies import as_json
from search_ui.sites import site_group


def managing(engine: EngineConnection, console: Console, owner: Owner) -> APIRouter:
    routes = APIRouter(prefix="/api/manage", dependencies=[Depends(owner.admit)], include_in_schema=False)

    @routes.post("/key")
    async def key() -> Response:
        return as_json({"key": owner.key})

    @routes.get("/sites")
    def sites(given: Annotated[takes.GroupChoice, Query()]) -> Response:
        return as_json(site_group(engine.store(), given.group, given.page, find=given.find))

    @routes.get("/jobs")
    def jobs() -> Response:
        return as_json({"jobs": console.jobs()})

    @routes.post("/jobs/{id}/stop")
    def stop(id: int) -> Response:
        console.stop(id)
        return as_json({})

    @routes.post("/jobs/{id}/again")
    def again(id: int) -> Response:
        return as_json(console.again(id))

    @routes.post("/crawl")
    def crawl(
        given: Annotated[takes.Crawl, Query()], upload: Annotated[Upload, Depends(takes.upload)]
    ) -> Response:
        listed = console.read_list(upload)
        if given.only_unknown:
            listed.urls = engine.searcher().recommend(listed.urls, sites=listed.sites, size=1).unknown
        return as_json(console.crawl(listed, follow_links=given.follow_links))

    @routes.post("/discover")
    def discover(given: takes.Discovery) -> Response:
        return as_json(console.discover(given.topics, given.language))

    @routes.post("/verdict")
    def verdict(given: takes.Verdict) -> Response:
        return as_json(console.rule(given.verdict, given.urls, undo=given.undo))

    @routes.post("/takedown")
    def takedown(given: takes.Takedown) -> Response:
        return as_json(console.take_down(given.url, undo=given.undo))

    @routes.post("/refresh")
    def refresh() -> Response:
        return as_json(console.check_feeds())

    @routes.post("/repair")
    def repair(given: takes.RepairChoice) -> Response:
        return as_json(console.repair(given.command))

    return routes
