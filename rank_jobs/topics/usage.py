"""How the collection uses each term, and so which terms are topics."""

from collections import defaultdict

import numpy as np

from rank_jobs.topics import formulas
from rank_jobs.topics.reading import Totals
from rank_jobs.topics.text import Floats, Ints

LEAST_POSTS = 2
LEAST_ABOUTNESS = 1.5
MOST_TOPICS = 50_000
LANGUAGE_SHARE = 0.3


class Usage:
    def __init__(self, size: int) -> None:
        self.blog_count = 0
        self.posts = np.zeros(size, np.int64)
        self.blogs = np.zeros(size, np.int64)
        self.titling_blogs = np.zeros(size, np.int64)
        self.tagging_blogs = np.zeros(size, np.int64)
        self.aboutness = np.zeros(size)
        self.reach = np.zeros(size)  # Aboutness with diminishing returns within each blog.
        self._by_language: dict[str, Floats] = defaultdict(lambda: np.zeros(size))

    def add_blog(self, totals: Totals, language: str | None) -> None:
        self.blog_count += 1
        self.posts[totals.term] += totals.posts
        self.blogs[totals.term] += 1
        self.titling_blogs[totals.term] += totals.titled > 0
        self.tagging_blogs[totals.term] += totals.tagged > 0
        self.aboutness[totals.term] += totals.aboutness
        self.reach[totals.term] += np.log1p(totals.aboutness)
        if language:
            self._by_language[language][totals.term] += np.log1p(totals.aboutness)

    def topics(self) -> Ints:
        """The terms that enough posts are about to learn from."""
        enough = np.flatnonzero((self.posts >= LEAST_POSTS) & (self.aboutness >= LEAST_ABOUTNESS))
        return np.sort(enough[np.argsort(-self.reach[enough], kind="stable")[:MOST_TOPICS]])

    def worth(self) -> Floats:
        """How well a term names a topic: few blogs use it, and those that do put it in tags and titles."""
        named = (self.tagging_blogs + 0.3 * self.titling_blogs) / (self.blogs + 2)
        return np.sqrt(named) * formulas.rarity(self.blogs, self.blog_count)

    def languages(self, term: int) -> list[str]:
        least = LANGUAGE_SHARE * self.reach[term]
        return sorted(language for language, reach in self._by_language.items() if reach[term] >= least)
