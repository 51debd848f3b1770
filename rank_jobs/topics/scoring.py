"""One blog's document in the `topics` index."""

import numpy as np

from blogspider.model.learned import MainTopic
from blogspider.model.records import Json
from blogspider.text.analysis import squeezed, terms
from rank_jobs.topics import formulas
from rank_jobs.topics.reading import Totals
from rank_jobs.topics.sources import Anchors
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.text import Floats, Vocabulary

PROFILE_TOPICS = 50
MAIN_TOPICS = 10
PASSING_MENTION = 0.2  # A term with less aboutness than this in a whole blog gets a TRank and no more.
MAIN_ABOUTNESS = 0.5
ANCHOR_POSTS = 0.5  # What one site's links are worth, in posts about their words.


class Scorer:
    def __init__(self, statistics: Statistics, vocabulary: Vocabulary) -> None:
        self._settings = statistics.settings
        self._labels = statistics.labels
        self._terms = np.array(vocabulary.terms(), object)
        self._idf = vocabulary.table(statistics.idf)
        self._worth = vocabulary.table({term: worth for term, (_, worth) in statistics.labels.items()})
        self._characters, self.shown_blogs = np.zeros(len(vocabulary)), 0

    def mean_character(self) -> Floats:
        """Of the blogs that were scored so far."""
        return self._characters / max(self.shown_blogs, 1)

    def fields(self, blog: Json, totals: Totals, anchors: Anchors) -> Json:
        posts, prior = totals.post_count, self._settings.prior_posts
        trank = formulas.trank(totals.btopic, totals.mean_score, self._settings.c)
        notable = totals.aboutness >= PASSING_MENTION
        share = formulas.share(totals.sustained, posts, prior) * (notable | (trank == 0))
        idf = self._idf[totals.term] * notable
        character = formulas.character(totals.sustained, totals.aboutness, idf, posts, prior)
        if not blog["hidden"]:
            self._characters[totals.term] += character
            self.shown_blogs += 1
        profile = self._profile(totals)
        fields: Json = {
            "post_count": posts,
            "per_post": 1 / (posts + prior),
            "names": _names(blog),
            "name_terms": " ".join([terms(f"{blog['title']} {blog['key']}"), *sorted(anchors)]),
            # Most terms have a TRank of exactly 1. As plain text they cost the engine far less.
            "trank": self._features(totals, trank * (trank != 1)),
            "trank_of_one": " ".join(self._terms[totals.term[trank == 1]].tolist()),
            "share": self._features(totals, share),
            "character": self._features(totals, character),
            "main_topics": [topic.label for topic in profile[:MAIN_TOPICS]],
            "profile": profile,
        }
        self._add_anchors(fields, anchors)
        return fields

    def _features(self, totals: Totals, values: Floats) -> dict[str, float]:
        kept = values > 0  # The engine refuses 0.
        rounded = np.maximum(values[kept].round(5), 1e-5)
        return dict(zip(self._terms[totals.term[kept]].tolist(), rounded.tolist(), strict=True))

    def _add_anchors(self, fields: Json, anchors: Anchors) -> None:
        trank, share = fields["trank"], fields["share"]  # A search adds `trank` and `trank_of_one`.
        for term, sites in anchors.items() if self._settings.c else ():
            trank[term] = trank.get(term, 0) + self._settings.c * sites
        linking = np.array(list(anchors.values()), float)
        worth = ANCHOR_POSTS * formulas.sustained(linking, np.ones(len(anchors)))
        for term, posts in zip(anchors, worth.tolist(), strict=True):
            share[term] = share.get(term, 0) + posts * fields["per_post"]

    def _profile(self, totals: Totals) -> list[MainTopic]:
        named = totals.aboutness + totals.tagged
        weights = named**0.75 * self._worth[totals.term] * self._idf[totals.term]
        weights[totals.aboutness < MAIN_ABOUTNESS] = 0
        best = np.argsort(-weights, kind="stable")[: min(PROFILE_TOPICS, np.count_nonzero(weights))]
        rows = zip(
            self._terms[totals.term[best]].tolist(),
            totals.posts[best].tolist(),
            formulas.unit(weights[best]).round(4).tolist(),
            strict=True,
        )
        return [MainTopic(term, self._labels[term][0], posts, weight) for term, posts, weight in rows]


def _names(blog: Json) -> list[str]:
    """The title, the title without its tagline, and the address with and without its domain."""
    title, key = blog["title"], blog["key"]
    short = min((title.split(mark)[0] for mark in (" - ", " – ", " — ", " | ", ": ", " · ")), key=len)
    own = key.rpartition("/")[2] if "/" in key else key.partition(".")[0]
    return sorted({squeezed(name) for name in (title, short, key, blog["url"], own)} - {""})
