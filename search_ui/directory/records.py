"""The directory itself."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple, Self

import msgspec
from msgspec.structs import replace

from blogspider.model.unicode import normalized
from search_ui.search import Fit

LEADING_BLOGS = 5
LONGEST_SLUG = 50  # A file's name has 255 bytes, and a character up to four.


class Placement(NamedTuple):
    key: str
    fit: Fit


class Topic(msgspec.Struct, frozen=True):
    name: str
    query: str  # A search for this calls all of its blogs a fit.
    blogs: list[Placement]  # The best first.
    also: list[str] = []  # Other names for much the same blogs.
    slug: str = ""


class Group(msgspec.Struct, frozen=True):
    members: list[Topic]  # Those that name it best come first.
    given_name: str = ""  # By the owner.

    @property
    def name(self) -> str:
        return self.given_name or " · ".join(topic.name for topic in self.members[:2])

    @property
    def topics(self) -> list[Topic]:
        return sorted(self.members, key=lambda topic: topic.name.casefold())


class Directory(msgspec.Struct, frozen=True):
    groups: list[Group] = []
    names: dict[str, str] = {}  # By term: the tags that are fit to say what a blog writes about.
    unmatched: list[str] = []  # Names in the owner's file that changed nothing.

    def topics(self) -> Iterator[Topic]:
        return (topic for group in self.groups for topic in group.topics)

    def blogs(self) -> set[str]:
        return {blog.key for topic in self.topics() for blog in topic.blogs}

    def leading_blogs(self) -> list[str]:
        """Those that head a topic which is their main subject. A small collection may have no such topic."""
        heads = [blog for topic in self.topics() for blog in topic.blogs[:LEADING_BLOGS]]
        return sorted({blog.key for blog in heads if blog.fit == "main"} or {blog.key for blog in heads})

    def keeping(self, keys: Container[str]) -> Self:
        """With these blogs only, and without the topics and groups that this leaves empty."""
        groups = []
        for group in self.groups:
            topics = (replace(t, blogs=[blog for blog in t.blogs if blog.key in keys]) for t in group.members)
            groups.append(replace(group, members=[topic for topic in topics if topic.blogs]))
        return replace(self, groups=[group for group in groups if group.members])


def slug(name: str) -> str:
    """For addresses and file names. C, C++ and C# stay apart."""
    spelled = normalized("NFKC", name).casefold().replace("+", " plus ").replace("#", " sharp ")
    return "-".join(re.findall(r"[^\W_]+", spelled))[:LONGEST_SLUG].rstrip("-")
