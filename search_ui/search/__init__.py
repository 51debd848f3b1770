"""Query parsing and building, and the service that runs the queries."""

from search_ui.search.results import (
    DEFAULT_RANKER,
    MAX_DEPTH,
    MAX_QUERY_LENGTH,
    MAX_SIZE,
    RANKERS,
    BlogCard,
    BlogHit,
    BlogResults,
    BlogTopic,
    FoundPost,
    Period,
    PostHit,
    PostResults,
    Ranker,
    Search,
    Topic,
    Why,
)
from search_ui.search.searcher import Searcher

__all__ = [
    "DEFAULT_RANKER",
    "MAX_DEPTH",
    "MAX_QUERY_LENGTH",
    "MAX_SIZE",
    "RANKERS",
    "BlogCard",
    "BlogHit",
    "BlogResults",
    "BlogTopic",
    "FoundPost",
    "Period",
    "PostHit",
    "PostResults",
    "Ranker",
    "Search",
    "Searcher",
    "Topic",
    "Why",
]
