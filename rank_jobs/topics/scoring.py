"""The documents of the `topics` index: one a blog, with its scores."""

from collections.abc import Iterator

import msgspec
import numpy as np

from blogspider.index.bulk import Action, doc_id, put
from blogspider.index.store import Store
from blogspider.model.learned import MainTopic
from blogspider.model.records import Json
from blogspider.model.shown import ShownBlog
from blogspider.text.analysis import squeezed, terms
from rank_jobs.topics import formulas
from rank_jobs.topics import parameters as p
from rank_jobs.topics.aboutness import BlogTotals, measure
from rank_jobs.topics.arrays import Floats, Ints
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.sources import BlogFacts
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.tokens import Vocabulary
from rank_jobs.trust import Anchors


def write_scores(store: Store, statistics: Statistics, partition: Partition) -> dict[str, float]:
    """Returns the sum of the characters of the blogs that are not hidden."""
    vocabulary, _, totals = measure(partition, statistics)
    scorer = _Scorer(statistics, vocabulary)
    store.write(scorer.documents(partition, totals))
    return scorer.character_sum()


class _Scorer:
    def __init__(self, statistics: Statistics, vocabulary: Vocabulary) -> None:
        self._statistics, self._settings = statistics, statistics.settings
        self._terms = np.array(vocabulary.terms(), object)
        self._idf = vocabulary.table(statistics.idf)
        topics = np.flatnonzero(self._idf)
        self._alphabetical = np.zeros(len(vocabulary), np.int64)
        self._alphabetical[topics[np.argsort(self._terms[topics])]] = np.arange(len(topics))
        self._worth = vocabulary.table(statistics.worth)
        self._characters = np.zeros(len(vocabulary))

    def documents(self, partition: Partition, totals: BlogTotals) -> Iterator[Action]:
        sizes = partition.sizes.tolist()
        for blog, posts, own in zip(partition.blogs, sizes, totals.by_blog(len(sizes)), strict=True):
            facts = msgspec.structs.asdict(blog) | {"inputs": blog.digest(self._statistics.edition)}
            del facts["revision"], facts["injected_posts"]
            document = facts | self._scores(blog, posts, own)
            yield put("topics", doc_id(blog.key), document | {"shown": ShownBlog.of(document).pack()})

    def character_sum(self) -> dict[str, float]:
        used = np.flatnonzero(self._characters)
        return dict(zip(self._terms[used].tolist(), self._characters[used].tolist(), strict=True))

    def _scores(self, blog: BlogFacts, posts: int, totals: BlogTotals) -> Json:
        prior = self._settings.prior_posts
        trank = formulas.trank(totals.btopic, totals.mean_score, self._settings.c)
        notable = totals.aboutness >= p.PASSING_MENTION
        share = formulas.share(totals.sustained, posts, prior) * (notable | (trank == 0))
        idf = self._idf[totals.term] * notable
        character = formulas.character(totals.sustained, totals.aboutness, idf, posts, prior)
        if not blog.hidden:
            self._characters[totals.term] += character
        profile = self._profile(totals)
        fields: Json = {
            "post_count": posts,
            "per_post": 1 / (posts + prior),
            "names": _names(blog),
            "name_terms": " ".join([terms(f"{blog.title} {blog.key}"), *blog.anchors]),
            # Most terms have a TRank of exactly 1. As plain text they cost the engine far less.
            "trank": self._features(totals, trank * (trank != 1)),
            "trank_of_one": " ".join(self._terms[totals.term[trank == 1]].tolist()),
            "share": self._features(totals, share),
            "character": self._features(totals, character),
            "signature": self._signature(totals, np.sqrt(totals.sustained) * idf),
            "main_topics": [topic.label for topic in profile[: p.MAIN_TOPICS]],
            "profile": profile,
        }
        self._add_anchors(fields, blog.anchors)
        return fields

    def _features(self, totals: BlogTotals, values: Floats) -> dict[str, float]:
        kept = values > 0  # The engine refuses 0.
        rounded = np.maximum(values[kept].round(5), 1e-5)
        return dict(zip(self._terms[totals.term[kept]].tolist(), rounded.tolist(), strict=True))

    def _add_anchors(self, fields: Json, anchors: Anchors) -> None:
        trank, share = fields["trank"], fields["share"]  # A search adds `trank` and `trank_of_one`.
        for term, sites in anchors.items() if self._settings.c else ():
            trank[term] = trank.get(term, 0) + self._settings.c * sites
        linking = np.array(list(anchors.values()), float)
        worth = p.ANCHOR_POSTS * formulas.sustained(linking, np.ones(len(anchors)))
        for term, posts in zip(anchors, worth.tolist(), strict=True):
            share[term] = share.get(term, 0) + posts * fields["per_post"]

    def _best(self, totals: BlogTotals, weights: Floats, count: int) -> Ints:
        """Term numbers differ from partition to partition, so ties go by the terms themselves."""
        some = np.flatnonzero(weights)
        return some[np.lexsort((self._alphabetical[totals.term[some]], -weights[some]))[:count]]

    def _signature(self, totals: BlogTotals, weights: Floats) -> dict[str, float]:
        best = self._best(totals, weights, p.SIGNATURE_TERMS)
        rounded = formulas.unit(weights[best]).round(3).clip(0.001)
        return dict(zip(self._terms[totals.term[best]].tolist(), rounded.tolist(), strict=True))

    def _profile(self, totals: BlogTotals) -> list[MainTopic]:
        named = totals.aboutness + totals.tagged
        weights = named**p.PROFILE_DAMPING * self._worth[totals.term] * self._idf[totals.term]
        best = self._best(totals, weights * (totals.aboutness >= p.MAIN_ABOUTNESS), p.PROFILE_TOPICS)
        rows = zip(
            self._terms[totals.term[best]].tolist(),
            totals.posts[best].tolist(),
            formulas.unit(weights[best]).round(4).tolist(),
            strict=True,
        )
        return [MainTopic(term, self._statistics.labels[term], posts, weight) for term, posts, weight in rows]


def _names(blog: BlogFacts) -> list[str]:
    """The title, the title without its tagline, and the address with and without its domain."""
    title, key = blog.title, blog.key
    short = min((title.split(mark)[0] for mark in (" - ", " – ", " — ", " | ", ": ", " · ")), key=len)
    own = key.rpartition("/")[2] if "/" in key else key.partition(".")[0]
    return sorted({squeezed(name) for name in (title, short, key, blog.url, own)} - {""})
