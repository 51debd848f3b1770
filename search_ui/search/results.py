"""What a search takes and gives. The API and `blogspider search --json` print these as they are."""

from datetime import date
from typing import Literal, get_args

import msgspec

from blogspider.model.progress import Progress

Ranker = Literal["interest", "trank", "bm25"]
RANKERS: tuple[Ranker, ...] = get_args(Ranker)
DEFAULT_RANKER: Ranker = "interest"

# The topic is the blog's main subject, a recurring interest of it, or only comes up in it.
Fit = Literal["main", "recurring", "mention"]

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
    mentions: bool = True  # Whether to list the blogs that only mention the topic.
    explain: bool = False  # Whether to give each score's parts.


class Change(msgspec.Struct):
    """One way in which the search differs from what was typed."""

    # subject: `read` is what the sentence is about. spelling: it mends `typed`. meaning: it is a topic
    # that says the same in other words or in the other language, and was searched as well.
    # broader: no blog fits `typed`, so the results are those of `read`.
    kind: Literal["subject", "spelling", "meaning", "broader"]
    typed: str
    read: str


class Reading(msgspec.Struct, kw_only=True):
    """How the query was read. It is the same for blogs, posts and feeds."""

    topic: str  # The words that were searched, without operators. They work as a query, or for `discover`.
    changes: list[Change]
    as_typed: str | None  # A `q` that searches the words as they were typed, if there are changes.
    text: str  # The query without its lang:, since: and until:.
    # The limits in force, whether they were typed or given as fields.
    language: str | None
    since: date | None
    until: date | None
    is_address: bool = False  # Whether the words can be a site's address, as asp.net can and node.js cannot.
    notice: str | None = None  # Why other words and the other language may not have been understood.


class Topic(msgspec.Struct):
    """A topic of the collection. Its label works as a query."""

    label: str
    blogs: int  # That fit it, as a search for the label counts them.
    posts: int


class PostHit(msgspec.Struct, kw_only=True):
    url: str
    title: str
    published: str | None
    preview: str  # Plain text.
    highlights: list[tuple[int, int]]  # Start and end in `preview`, in code points.


# What puts a blog in the results: matching posts; the query's words, in different posts; related topics; its
# name or links to it; the word inside longer ones; or posts that have changed since it was ranked.
Basis = Literal["posts", "words", "related", "name", "longer words", "outdated"]
# Why a blog is only a mention though many of its posts match: it is demoted; its posts outside the query's
# period count too; or too few of its posts centre on the topic.
NoFit = Literal["demoted", "period", "passing"]


class Why(msgspec.Struct, kw_only=True):
    basis: Basis
    posts: int  # Posts that match the query, a word learned to mean the same, or `related`.
    of: int  # All of the blog's posts, or those of the query's period.
    tagged: int  # Matching posts that have it in a tag or a category.
    cited_by: int  # Other blogs that link to this one.
    related: list[str]  # Near topics whose posts were counted too, or related ones if no post matches.
    named: bool  # The query is the blog's name.
    text: str
    no_fit: NoFit | None = None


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
    partly_read: bool = False  # The crawl has not read all of its posts yet.
    unreachable_since: str | None = None  # Once its site has failed for two weeks.
    score: float


class FoundBlog(BlogCard, kw_only=True):
    fit: Fit


class Part(msgspec.Struct):
    name: str
    value: float


class Explanation(msgspec.Struct):
    """`formula` gives the score from the `parts`."""

    formula: str
    parts: list[Part]


class BlogHit(FoundBlog, kw_only=True):
    why: Why
    history: list[Period]  # Matching posts by year, oldest first. Years without any are left out.
    posts: list[PostHit]
    explanation: Explanation | None = None  # Given on request.


class BlogResults(msgspec.Struct, kw_only=True):
    query: str
    reading: Reading
    ranker: Ranker
    total: int
    fits: int  # How many of the `total` are more than mentions.
    page: int
    size: int
    also: list[str]  # Words that were searched too, since they were learned to mean the same.
    blogs: list[BlogHit]
    senses: list[str] = []  # Queries for the word in another sense than that of these blogs.
    near: list[Topic] = []  # When no blog fits: topics to try instead.
    progress: Progress | None = None  # When no blog fits, and a crawl is running.


class FoundPost(PostHit, kw_only=True):
    blog_url: str
    blog_title: str
    author: str | None
    tags: list[str]
    score: float
    unreachable_since: str | None = None  # Its blog's.


class PostResults(msgspec.Struct, kw_only=True):
    query: str
    reading: Reading
    total: int
    page: int
    size: int
    also: list[str]
    posts: list[FoundPost]
    progress: Progress | None = None  # When no post matches, and a crawl is running.


class BlogTopic(msgspec.Struct):
    label: str
    posts: int  # The blog's posts that mention it.
    weight: float  # From 0 to 1, against the blog's first topic.
