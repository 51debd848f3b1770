"""What is new from the blogs on some topics. The API, the page and the command line word one digest."""

from search_ui.news.digest import DEFAULT_DAYS, DEFAULT_SIZES, MAX_DAYS, MAX_POSTS, MAX_TOPICS, Digest
from search_ui.news.gathering import gather, subscriptions

__all__ = [
    "DEFAULT_DAYS",
    "DEFAULT_SIZES",
    "MAX_DAYS",
    "MAX_POSTS",
    "MAX_TOPICS",
    "Digest",
    "gather",
    "subscriptions",
]
