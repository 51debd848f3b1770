"""The endpoints of the directory. A docstring here is that endpoint's description in OpenAPI."""

import random
from typing import Annotated

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response
from pydantic import Field

from blogspider.errors import BadInput
from blogspider.index.store import Store
from search_ui.api.connection import EngineConnection
from search_ui.api.openapi import Answers
from search_ui.api.parameters import Format, Parameters
from search_ui.api.replies import ATOM, OPML, as_feed, as_json, as_subscriptions
from search_ui.directory import listing
from search_ui.directory.cache import DirectoryCache
from search_ui.directory.listing import ListedBlog
from search_ui.directory.records import Directory, Topic
from search_ui.errors import NotFound
from search_ui.search import MAX_DEPTH, FoundPost

PAGE_SIZE = 50


class TopicEntry(msgspec.Struct):
    name: str
    slug: str
    blogs: int


class GroupEntry(msgspec.Struct):
    name: str
    topics: list[TopicEntry]


class Contents(msgspec.Struct):
    """`new` has the newest post of each of the blogs that posted last."""

    blogs: int
    groups: list[GroupEntry]
    new: list[FoundPost]


class TopicPage(msgspec.Struct, kw_only=True):
    """A search for `query` calls all of these blogs a fit. `also` has other names for the topic."""

    name: str
    query: str
    also: list[str]
    group: GroupEntry
    total: int
    page: int
    size: int
    blogs: list[ListedBlog]


class OneTopic(Parameters):
    topic: str = Field(max_length=100, description="A topic's slug.")
    page: int = Field(1, ge=1, le=MAX_DEPTH, description="Which page of its blogs.")
    format: Format = Field("json", description="Or its newest posts as Atom, or all its blogs as OPML.")


def add_browsing(app: FastAPI, engine: EngineConnection, cache: DirectoryCache, answers: Answers) -> None:
    def current(store: Store) -> Directory:
        try:
            directory = cache.get(store)
        except BadInput as error:  # The fault is in the owner's file, not in the request.
            raise HTTPException(500, str(error).rstrip(".")) from None
        if not directory:
            raise HTTPException(503, "The blogs are being sorted into topics", {"retry-after": "1"})
        return directory

    @app.get("/api/directory", responses=answers.of(Contents))
    def describe_directory() -> Response:
        """The collection's topics in two levels, and what is new in it."""
        directory = current(store := engine.store())
        groups = [_entry(group.name, group.topics) for group in directory.groups]
        return as_json(Contents(len(directory.blogs()), groups, listing.whats_new(store)))

    @app.get("/api/directory/topic", responses=answers.of(TopicPage, ATOM, OPML))
    def describe_topic(request: Request, given: Annotated[OneTopic, Query()]) -> Response:
        """The blogs of one topic of the directory, the best first."""
        directory = current(store := engine.store())
        found = ((g, topic) for g in directory.groups for topic in g.topics if topic.slug == given.topic)
        if not (place := next(found, None)):
            raise NotFound("topic", "The directory has no such topic.")
        group, topic = place
        if given.format == "atom":
            return as_feed(request, topic.name, listing.topic_feed(store, engine.searcher(), topic))
        keys, end = [blog.key for blog in topic.blogs], given.page * PAGE_SIZE
        if given.format == "opml":
            return as_subscriptions(request, topic.name, listing.read_blogs(store, keys, {}).values())
        page = TopicPage(
            name=topic.name,
            query=topic.query,
            also=topic.also,
            group=_entry(group.name, group.topics),
            total=len(keys),
            page=given.page,
            size=PAGE_SIZE,
            blogs=list(listing.read_blogs(store, keys[end - PAGE_SIZE : end], directory.names).values()),
        )
        return as_json(page)

    @app.get("/api/directory/random", responses=answers.of(ListedBlog))
    def pick_a_blog() -> Response:
        """Any one of the blogs that lead a topic."""
        directory = current(store := engine.store())
        leading = directory.leading_blogs()
        picked = listing.read_blogs(store, random.sample(leading, min(1, len(leading))), directory.names)
        if not picked:
            raise NotFound("topic", "The directory has no topic yet.")
        return as_json(picked.popitem()[1])


def _entry(name: str, topics: list[Topic]) -> GroupEntry:
    return GroupEntry(name, [TopicEntry(topic.name, topic.slug, len(topic.blogs)) for topic in topics])
