"""One blog's document in the `topics` index."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from blogspider.core.analysis import squeezed, terms
from blogspider.core.clients import Json
from rank_jobs.topics import formulas
from rank_jobs.topics.reading import Totals
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.text import Floats, Vocabulary

PROFILE_TOPICS = 50
MAIN_TOPICS = 10
PASSING_MENTION = 0.1  # Less aboutness than this in a whole blog is not worth a field.
ANCHOR_POSTS = 0.5  # What one site's link is worth, in posts about its words.


class Scorer:
    def __init__(self, statistics: Statistics, vocabulary: Vocabulary) -> None:
        self._settings = statistics.settings
        self._topics = statistics.topics
        self._terms = np.array(vocabulary.terms(), object)
        self._worth = vocabulary.table({term: worth for term, (_, worth) in statistics.topics.items()})

    def fields(self, blog: Json, totals: Totals, anchors: Sequence[Counter[str]]) -> Json:
        """`anchors` holds the terms of the links to the blog, for each site that links."""
        c, prior = self._settings.c, self._settings.prior_posts
        scores = formulas.trank(totals.btopic, totals.mean_score, c)
        trank = self._by_term(totals, scores, scores > 0)
        interests = formulas.interest(totals.aboutness, totals.post_count, prior)
        interest = self._by_term(totals, interests, (totals.aboutness >= PASSING_MENTION) | (scores == 0))
        for site in anchors:
            for term, times in site.items():
                trank[term] = trank.get(term, 0) + c * times
                interest[term] = interest.get(term, 0) + ANCHOR_POSTS / (totals.post_count + prior)
        profile = self._profile(totals)
        return {
            "post_count": totals.post_count,
            "per_post": 1 / (totals.post_count + prior),
            "names": _names(blog),
            "name_terms": terms(f"{blog['title']} {blog['key']}"),
            "trank": {term: score for term, score in trank.items() if score} if c == 0 else trank,
            "interest": interest,
            "character": {term: weight for term, _, _, weight in profile},
            "main_topics": [label for _, label, _, _ in profile[:MAIN_TOPICS]],
            "profile": profile,
        }

    def _by_term(self, totals: Totals, values: Floats, kept: "np.ndarray") -> dict[str, float]:
        rounded = np.maximum(values[kept].round(5), 1e-5)  # The engine refuses 0.
        return dict(zip(self._terms[totals.term[kept]].tolist(), rounded.tolist(), strict=True))

    def _profile(self, totals: Totals) -> list[tuple[str, str, int, float]]:
        """The main topics as term, label, posts and weight. The weights make a vector of length 1."""
        weights = np.where(totals.aboutness >= 0.5, totals.aboutness**0.75 * self._worth[totals.term], 0)
        best = [i for i in np.argsort(-weights, kind="stable")[:PROFILE_TOPICS] if weights[i] > 0]
        length = np.linalg.norm(weights[best])
        return [
            (
                term,
                self._topics[term][0],
                int(totals.posts[i]),
                max(round(float(weights[i] / length), 4), 1e-4),
            )
            for i, term in zip(best, self._terms[totals.term[best]], strict=True)
        ]


def _names(blog: Json) -> list[str]:
    """The title, the title without its tagline, and the address with and without its domain."""
    title, key = blog["title"], blog["key"]
    short = min((title.split(mark)[0] for mark in (" - ", " – ", " — ", " | ", ": ", " · ")), key=len)
    own = key.rpartition("/")[2] if "/" in key else key.partition(".")[0]
    return sorted({squeezed(name) for name in (title, short, key, blog["url"], own)} - {""})
