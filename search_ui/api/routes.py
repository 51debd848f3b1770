"""The endpoints. A docstring here is that endpoint's description in OpenAPI."""

from contextlib import suppress
from typing import Annotated

import msgspec
from anyio import CapacityLimiter, to_thread
from fastapi import Depends, FastAPI, Query, Request, Response

from blogspider.errors import EngineError, NothingIndexed
from blogspider.index.progress import read_progress
from blogspider.model.progress import Progress
from blogspider.model.urls import url_key
from search_ui import news
from search_ui.api import parameters as takes
from search_ui.api.connection import EngineConnection
from search_ui.api.console import Addresses, Console, Upload
from search_ui.api.openapi import Answers
from search_ui.api.replies import (
    ATOM,
    OPML,
    as_feed,
    as_json,
    as_news_feed,
    as_opml_file,
    as_subscriptions,
    publisher_of,
)
from search_ui.blog_profile import BlogProfile, blog_profile
from search_ui.collection import Collection, collection
from search_ui.errors import NotFound
from search_ui.host_graph import HostGraph, host_graph
from search_ui.search import DEFAULT_RANKER, BlogResults, PostResults, Recommendations, Topic
from search_ui.sites import Sites, find_site, has_opted_out, known_sites
from search_ui.topic_graph import TopicGraph, topic_graph

_TAKES_A_LIST = {"requestBody": {"description": "OPML, CSV or text.", "content": {"*/*": {}}}}


class Topics(msgspec.Struct):
    topics: list[Topic]


class ListRecommendations(Recommendations, kw_only=True):
    """`problems` are the first of the list's entries that could not be used as they stand."""

    problems: list[str]


class Status(msgspec.Struct):
    """`progress` is that of the running crawls. `program` calls the command line on this collection."""

    progress: Progress | None
    program: str


def add_routes(
    app: FastAPI, engine: EngineConnection, console: Console, program: str, answers: Answers
) -> None:
    one_at_a_time = CapacityLimiter(1)

    async def read_list(upload: Annotated[Upload, Depends(takes.upload)]) -> Addresses:
        """Lists wait their turn here, and not in the threads that answer everything else."""
        return await to_thread.run_sync(console.read_list, upload, limiter=one_at_a_time)

    @app.get("/api/search", responses=answers.of(BlogResults, ATOM, OPML))
    def search_blogs(request: Request, given: Annotated[takes.Paged, Query()]) -> Response:
        """The blogs that are about a topic, each with its reasons, history and best posts."""
        searcher, search = engine.searcher(), given.paged_search()
        if given.format == "atom":
            return as_feed(request, given.q, searcher.feed(search))
        if given.format == "opml":
            return as_subscriptions(request, given.q, searcher.cards(search))
        return as_json(searcher.blogs(search))

    @app.get("/api/posts", responses=answers.of(PostResults, ATOM, OPML))
    def search_posts(request: Request, given: Annotated[takes.PostSearch, Query()]) -> Response:
        """Matching posts, from all blogs or from one. As OPML, the blogs that these posts are from."""
        blog = find_site(engine.store(), given.blog) if given.blog else {}
        if blog is None:
            raise NotFound("blog", "No blog has this address.")
        if has_opted_out(blog):
            raise NotFound("blog", "This blog's author has opted out, so its posts are not shown.")
        searcher, search, key = engine.searcher(), given.paged_search(), blog.get("key")
        subject = given.q or blog.get("title") or key or ""
        if given.format == "opml":
            keys = [key] if key else searcher.writers(search)
            return as_subscriptions(request, subject, known_sites(engine.store(), keys).values())
        found = searcher.posts(
            search, blog=key, newest_first=given.sort == "newest" or given.format == "atom"
        )
        return as_feed(request, subject, found.posts) if given.format == "atom" else as_json(found)

    @app.get("/api/news", responses=answers.of(news.Digest, ATOM, OPML))
    def recent_posts(request: Request, given: Annotated[takes.Recent, Query()]) -> Response:
        """New posts of the blogs that fit each topic, the nearest first and two a blog at most."""
        topics = list(map(given.search_for, given.q))
        if given.format == "opml":
            return as_opml_file(
                ", ".join(given.q), news.subscriptions(engine.searcher(), topics, publisher_of(request))
            )
        digest = news.gather(
            engine.store(), topics, given.days, given.size or news.DEFAULT_SIZES[given.format]
        )
        return as_news_feed(request, given.q, digest) if given.format == "atom" else as_json(digest)

    @app.post("/api/recommend", responses=answers.of(ListRecommendations), openapi_extra=_TAKES_A_LIST)
    def recommend_blogs(
        given: Annotated[takes.Recommending, Query()], listed: Annotated[Addresses, Depends(read_list)]
    ) -> Response:
        """Active blogs like those of a subscription list, which is not kept."""
        searcher = engine.searcher()
        found = searcher.recommend(listed.urls, sites=listed.sites, size=given.size, language=given.language)
        return as_json(ListRecommendations(**msgspec.structs.asdict(found), problems=listed.problems))

    @app.post("/api/similar", responses=answers.of(Recommendations))
    def similar_blogs(given: takes.Examples) -> Response:
        """Active blogs like some chosen ones. `without` takes the `followed` of a recommendation."""
        return as_json(engine.searcher().recommend(given.urls, size=given.size, without=given.without))

    @app.get("/api/suggest", responses=answers.of(Topics))
    def suggest_topics(given: Annotated[takes.Prefix, Query()]) -> Response:
        """Topics that complete what has been typed. With filters, only those that a blog within them fits."""
        limits = msgspec.structs.replace(given.search(), q="", ranker=DEFAULT_RANKER)
        return as_json(Topics(engine.searcher().suggest(given.q, limits=limits) if given.q else []))

    @app.get("/api/related", responses=answers.of(Topics))
    def related_topics(given: Annotated[takes.Words, Query()]) -> Response:
        """Topics that go with a query."""
        return as_json(Topics(engine.searcher().related(given.q)))

    @app.get("/api/topics", responses=answers.of(Topics))
    def main_topics(given: Annotated[takes.TopicChoice, Query()]) -> Response:
        """What the collection is about, the most prominent topic first."""
        topics = engine.searcher().main_topics(given.language, given.size)
        if not topics and not engine.store().count("topics"):
            raise NothingIndexed
        return as_json(Topics(topics))

    @app.get("/api/collection", responses=answers.of(Collection))
    def describe_collection() -> Response:
        """How many blogs and posts can be found, and in which languages."""
        return as_json(collection(engine.store()))

    @app.get("/api/status", responses=answers.of(Status))
    def describe_status() -> Response:
        """Whether a crawl is running, and how far it has come."""
        progress = None
        with suppress(NothingIndexed, EngineError):  # /health reports on the engine.
            progress = read_progress(engine.store())
        return as_json(Status(progress, program))

    @app.post("/api/sites", responses=answers.of(Sites, OPML))
    def describe_sites(request: Request, given: takes.SiteChoice) -> Response:
        """The standing of several sites, or a subscription list of them. Unknown ones are left out."""
        sites = list(known_sites(engine.store(), map(url_key, given.urls)).values())
        return as_subscriptions(request, "blogs", sites) if given.format == "opml" else as_json(Sites(sites))

    @app.get("/api/blog", responses=answers.of(BlogProfile))
    def describe_blog(given: Annotated[takes.BlogChoice, Query()]) -> Response:
        """Any known site: its standing, topics, history, similar blogs, citations and mirrors."""
        return as_json(blog_profile(engine.store(), given.url))

    @app.get("/api/graph/topics", responses=answers.of(TopicGraph))
    def graph_of_topics(given: Annotated[takes.Filtered, Query()]) -> Response:
        """The leading blogs of a search, and the topics that they share."""
        return as_json(topic_graph(engine.searcher(), given.search()))

    @app.get("/api/graph/hosts", responses=answers.of(HostGraph))
    def graph_of_hosts(given: Annotated[takes.HostChoice, Query()]) -> Response:
        """Links between hosts, with suspected link farms and the reasons."""
        return as_json(host_graph(engine.store(), given.host))
