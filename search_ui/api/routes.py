"""The endpoints. A docstring here is that endpoint's description in OpenAPI."""

from typing import Annotated
from urllib.parse import quote, urlencode

import msgspec
from fastapi import FastAPI, Query, Request, Response

from search_ui.api import parameters as takes
from search_ui.api.backend import Backend
from search_ui.api.openapi import Answers
from search_ui.atom import atom
from search_ui.blog_profile import BlogProfile, blog_profile, blogs_of_posts, require_blog
from search_ui.collection import Collection, collection
from search_ui.host_graph import HostGraph, host_graph
from search_ui.opml import opml
from search_ui.search import BlogResults, PostResults, Topic
from search_ui.topic_graph import TopicGraph, topic_graph

ATOM = "application/atom+xml"
OPML = "text/x-opml"


class Topics(msgspec.Struct):
    topics: list[Topic]


def add_routes(app: FastAPI, backend: Backend, answers: Answers) -> None:
    @app.get("/api/search", responses=answers.of(BlogResults, ATOM, OPML))
    def search_blogs(request: Request, given: Annotated[takes.Paged, Query()]) -> Response:
        """The blogs that are about a topic, each with its reasons, history and best posts."""
        searcher, search = backend.searcher(), given.paged_search()
        if given.format == "atom":
            return _feed(request, given.q, searcher.posts(search, newest_first=True))
        if given.format == "opml":
            return _subscriptions(given.q, msgspec.to_builtins(searcher.cards(search)))
        return _json(searcher.blogs(search))

    @app.get("/api/posts", responses=answers.of(PostResults, ATOM, OPML))
    def search_posts(request: Request, given: Annotated[takes.PostSearch, Query()]) -> Response:
        """Matching posts, from all blogs or from one. As OPML, the blogs that these posts are from."""
        blog = require_blog(backend.store(), given.blog, "blog") if given.blog else None
        newest_first = given.sort == "newest" or given.format == "atom"
        key, name = (blog["key"], blog.get("title") or blog["key"]) if blog else (None, "")
        found = backend.searcher().posts(given.paged_search(), blog=key, newest_first=newest_first)
        if given.format == "atom":
            return _feed(request, given.q or name, found)
        if given.format == "opml":
            return _subscriptions(given.q or name, blogs_of_posts(backend.store(), found.posts))
        return _json(found)

    @app.get("/api/suggest", responses=answers.of(Topics))
    def suggest_topics(given: Annotated[takes.Prefix, Query()]) -> Response:
        """Topics that complete what has been typed."""
        return _json(Topics(backend.searcher().suggest(given.q) if given.q else []))

    @app.get("/api/related", responses=answers.of(Topics))
    def related_topics(given: Annotated[takes.Words, Query()]) -> Response:
        """Topics that go with a query."""
        return _json(Topics(backend.searcher().related(given.q)))

    @app.get("/api/topics", responses=answers.of(Topics))
    def main_topics(given: Annotated[takes.TopicChoice, Query()]) -> Response:
        """What the collection is about, the most prominent topic first."""
        return _json(Topics(backend.searcher().main_topics(given.language, given.size)))

    @app.get("/api/collection", responses=answers.of(Collection))
    def describe_collection() -> Response:
        """How many blogs and posts can be found, and in which languages."""
        return _json(collection(backend.store()))

    @app.get("/api/blog", responses=answers.of(BlogProfile))
    def describe_blog(given: Annotated[takes.BlogChoice, Query()]) -> Response:
        """One blog: its topics, history, standing, similar blogs, citations and mirrors."""
        return _json(blog_profile(backend.store(), given.url))

    @app.get("/api/graph/topics", responses=answers.of(TopicGraph))
    def graph_of_topics(given: Annotated[takes.Filtered, Query()]) -> Response:
        """The leading blogs of a search, and the topics that they share."""
        return _json(topic_graph(backend.searcher(), given.search()))

    @app.get("/api/graph/hosts", responses=answers.of(HostGraph))
    def graph_of_hosts(given: Annotated[takes.HostChoice, Query()]) -> Response:
        """Links between hosts, with suspected link farms and the reasons."""
        return _json(host_graph(backend.store(), given.host))


def _json(answer: msgspec.Struct) -> Response:
    return Response(msgspec.json.encode(answer), media_type="application/json")


def _feed(request: Request, subject: str, found: PostResults) -> Response:
    asked = request.query_params.multi_items()
    feed_url = f"{request.base_url}{request.scope['path'].lstrip('/')}?{urlencode(asked)}"
    page_url = f"{request.base_url}?{urlencode([('tab', 'posts'), *(p for p in asked if p[0] != 'format')])}"
    return Response(atom(f"blogspider: {subject}", feed_url, page_url, found.posts), media_type=ATOM)


def _subscriptions(subject: str, blogs: list[dict[str, object]]) -> Response:
    name = quote("-".join(["blogspider", *"".join(c if c.isalnum() else " " for c in subject[:60]).split()]))
    disposition = f"attachment; filename=blogspider.opml; filename*=UTF-8''{name}.opml"
    return Response(opml(f"blogspider: {subject}", blogs), 200, {"content-disposition": disposition}, OPML)
