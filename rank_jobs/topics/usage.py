"""How the collection uses each term, and so which terms are topics."""

from collections import defaultdict

import numpy as np

from rank_jobs.topics.reading import Totals
from rank_jobs.topics.text import Floats, Ints

LEAST_POSTS = 2
LEAST_ABOUTNESS = 1.5
MOST_TOPICS = 50_000
LANGUAGE_SHARE = 0.3
NAMING_WORTH = 0.03  # Of a word in a title or a longer tag, against a tag of its own.


class Usage:
    def __init__(self, size: int) -> None:
        self.post_count = 0
        self.posts = np.zeros(size, np.int64)
        self.blogs = np.zeros(size, np.int64)
        self.reach = np.zeros(size)  # Aboutness, with diminishing returns within each blog.
        self._aboutness = np.zeros(size)
        self._naming = np.zeros(size)  # Blogs that tag or title with it.
        self._confirmed = np.zeros(size)
        self._tagging = np.zeros(size)
        self._by_language: dict[str, Floats] = defaultdict(lambda: np.zeros(size, np.float32))

    def add_blog(self, totals: Totals, language: str | None) -> None:
        terms, tagged = totals.term, totals.tagged > 0
        naming = tagged | (totals.titled > 0)
        self.post_count += totals.post_count
        self.posts[terms] += totals.posts
        self.blogs[terms] += 1
        self.reach[terms] += np.sqrt(totals.aboutness)
        self._aboutness[terms] += totals.aboutness
        self._naming[terms] += naming
        self._tagging[terms] += tagged
        self._confirmed[terms] += totals.confirmed / np.maximum(totals.tagged, 1)
        if language:
            self._by_language[language][terms] += naming

    def topics(self) -> Ints:
        """The terms that enough posts are about to learn from."""
        enough = np.flatnonzero((self.posts >= LEAST_POSTS) & (self._aboutness >= LEAST_ABOUTNESS))
        return np.sort(enough[np.argsort(-self.reach[enough], kind="stable")[:MOST_TOPICS]])

    def worth(self, tagging_blogs: Floats) -> Floats:
        """How well a term names a topic, from 0 to 1. `tagging_blogs` use it as a whole tag.

        Blogs that use a good name tag with it, unlike "day". The tagged posts say it too, unlike "misc".
        """
        naming = tagging_blogs + NAMING_WORTH * self._naming
        return np.sqrt(naming / (self.blogs + 2)) * (self._confirmed + 0.5) / (self._tagging + 1)

    def languages(self, topics: Ints) -> list[list[str]]:
        """For each topic, the languages of the blogs that name it."""
        found: list[list[str]] = [[] for _ in topics]
        for language, naming in sorted(self._by_language.items()):
            for place in np.flatnonzero(naming[topics] > LANGUAGE_SHARE * self._naming[topics]):
                found[place].append(language)
        return found
