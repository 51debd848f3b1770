"""The blogs that lead a search, and the topics that tie them together."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec

from search_ui.search import BlogTopic, Reading, Search, Searcher

# The picture has this many rows, whatever the size of the collection.
BLOGS = 12
TOPICS = 17
TOPICS_A_BLOG = 25
THREADS_A_BLOG = 5


class Interest(msgspec.Struct):
    topic: str
    posts: int


class GraphBlog(msgspec.Struct):
    url: str
    title: str
    post_count: int
    interests: list[Interest]


class TopicGraph(msgspec.Struct):
    """The first topic is the query itself."""

    reading: Reading
    topics: list[str]
    blogs: list[GraphBlog]


def topic_graph(searcher: Searcher, search: Search) -> TopicGraph:
    found = searcher.blogs(msgspec.structs.replace(search, page=1, size=BLOGS, mentions=False))
    topic = found.reading.topic or search.q
    own = searcher.topics_of([blog.key for blog in found.blogs], TOPICS_A_BLOG)
    read = found.reading
    limits = Search("", language=read.language, since=read.since, until=read.until, active=search.active)
    drawn = searcher.with_blogs(most_shared(own, besides=[topic, *found.also]), limits)
    blogs = []
    for blog in found.blogs:
        asked = [Interest(topic, blog.why.posts)] if blog.why.posts else []
        others = [Interest(each.label, each.posts) for each in own.get(blog.key, []) if each.label in drawn]
        blogs.append(GraphBlog(blog.url, blog.title, blog.post_count, asked + others[:THREADS_A_BLOG]))
    tied = {interest.topic for blog in blogs for interest in blog.interests}
    return TopicGraph(found.reading, [topic, *(label for label in drawn if label in tied)], blogs)


def most_shared(topics_of_blogs: Mapping[str, Sequence[BlogTopic]], besides: Sequence[str]) -> list[str]:
    """The labels that most blogs share. Weights, at most 1, decide among equals."""
    skipped = set(map(_plain, besides))
    weights = defaultdict(list)
    for topics in topics_of_blogs.values():
        for topic in topics:
            if _plain(topic.label) not in skipped:
                weights[topic.label].append(topic.weight)
    return sorted(weights, key=lambda label: (-len(weights[label]), -sum(weights[label]), label))[:TOPICS]


def _plain(label: str) -> str:
    return "".join(label.casefold().strip('"').split())
