"""What a search takes and gives. The API and `blogspider search --json` print these as they are."""

from datetime import date
from typing import Literal, get_args

import msgspec

Ranker = Literal["interest", "trank", "bm25"]
RANKERS: tuple[Ranker, ...] = get_args(Ranker)
DEFAULT_RANKER: Ranker = "interest"

MAX_QUERY_LENGTH = 300
MAX_SIZE = 200
MAX_DEPTH = 1000  # page * size


class Search(msgspec.Struct, frozen=True):
    """`q` may also carry lang:, since:, until: and site:, which win over the fields here."""

    q: str
    ranker: Ranker = DEFAULT_RANKER
    page: int = 1
    size: int = 10
    language: str | None = None
    since: date | None = None
    until: date | None = None  # Inclusive.
    active: bool = False  # Only blogs with a post in the last year.


class PostHit(msgspec.Struct, kw_only=True):
    url: str
    title: str
    published: str | None
    preview: str  # Plain text.
    highlights: list[tuple[int, int]]  # Start and end in `preview`, in code points.


class Why(msgspec.Struct, kw_only=True):
    posts: int  # Posts that match the query, or a word learned to mean the same.
    of: int  # All of the blog's posts.
    tagged: int  # Matching posts that have it in a tag or a category.
    cited_by: int  # Other blogs that link to this one.
    related: list[str]  # Related topics of the blog, given when no post matches.
    named: bool  # The query is the blog's name.
    text: str


class Period(msgspec.Struct):
    year: int
    posts: int


class BlogCard(msgspec.Struct, kw_only=True):
    key: str
    url: str
    title: str
    description: str
    feed_url: str | None
    language: str | None
    post_count: int
    last_post: str | None
    score: float


class BlogHit(BlogCard, kw_only=True):
    why: Why
    history: list[Period]  # Matching posts by year, oldest first. Years without any are left out.
    posts: list[PostHit]


class BlogResults(msgspec.Struct, kw_only=True):
    query: str
    ranker: Ranker
    total: int
    page: int
    size: int
    also: list[str]  # Words that were searched too, since they were learned to mean the same.
    blogs: list[BlogHit]


class FoundPost(PostHit, kw_only=True):
    blog_url: str
    blog_title: str
    author: str | None
    tags: list[str]
    score: float


class PostResults(msgspec.Struct, kw_only=True):
    query: str
    total: int
    page: int
    size: int
    also: list[str]
    posts: list[FoundPost]


class Topic(msgspec.Struct):
    """A topic of the collection. Its label works as a query."""

    label: str
    blogs: int
    posts: int


class BlogTopic(msgspec.Struct):
    label: str
    posts: int  # The blog's posts that mention it.
    weight: float  # From 0 to 1, against the blog's first topic.
