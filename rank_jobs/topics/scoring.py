"""The documents of the `topics` index: one a blog, with its scores."""

from collections.abc import Iterator
from itertools import pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from blogspider.index.bulk import Action, doc_id, put
from blogspider.index.store import Store
from blogspider.model.learned import MainTopic
from blogspider.model.records import Json
from blogspider.model.shown import ShownBlog
from blogspider.text.analysis import squeezed, terms
from blogspider.text.filler import is_filler
from rank_jobs.topics import formulas
from rank_jobs.topics import parameters as p
from rank_jobs.topics.aboutness import BlogTotals, Measured, measure
from rank_jobs.topics.arrays import Floats, Ints
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.sources import BlogFacts
from rank_jobs.topics.space import packed
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.themes import themes
from rank_jobs.topics.tokens import Vocabulary
from rank_jobs.trust import Anchors


def write_scores(store: Store, statistics: Statistics, partition: Partition) -> dict[str, float]:
    """Returns the sum of the themes of the blogs that are not hidden."""
    measured = measure(partition, statistics)
    scorer = _Scorer(statistics, measured.vocabulary)
    store.write(scorer.documents(partition, measured))
    return scorer.theme_sum()


class _Scorer:
    def __init__(self, statistics: Statistics, vocabulary: Vocabulary) -> None:
        self._statistics, self._settings = statistics, statistics.settings
        self._terms = np.array(vocabulary.terms(), object)
        self._idf = vocabulary.table(statistics.idf)
        topics = np.flatnonzero(self._idf)
        self._alphabetical = np.zeros(len(vocabulary), np.int64)
        self._alphabetical[topics[np.argsort(self._terms[topics])]] = np.arange(len(topics))
        self._telling_idf = self._idf.copy()
        self._telling_idf[topics] *= [not (is_filler(t) or t[0].isdigit()) for t in self._terms[topics]]
        self._worth = vocabulary.table(statistics.worth)
        self._places = vocabulary.table(statistics.places).astype(np.int64)
        self._theme_sums = np.zeros(len(vocabulary))

    def documents(self, partition: Partition, measured: Measured) -> Iterator[Action]:
        sizes = partition.sizes.tolist()
        rare = p.RARE_TERM_IDF * max(self._statistics.idf.values(), default=1)
        rows = themes(measured.credited, np.where(self._idf, self._idf, rare), partition.sizes)
        meanings = self._meanings(partition, rows)
        each_blog = zip(partition.blogs, sizes, measured.blogs.by_blog(len(sizes)), meanings, strict=True)
        for (blog, posts, totals, meaning), row in zip(each_blog, pairwise(rows.indptr), strict=True):
            document = msgspec.structs.asdict(blog) | {"inputs": blog.digest(self._statistics.edition)}
            del document["revision"], document["injected_posts"]
            document |= self._scores(blog, posts, totals) | self._likeness(posts, totals)
            document["themes"] = self._themes(blog, posts, rows.indices[slice(*row)], rows.data[slice(*row)])
            document |= {"meaning": dict(enumerate(meaning.tolist())), "vector": meaning.tobytes()}
            yield put("topics", doc_id(blog.key), document | {"shown": ShownBlog.of(document).pack()})

    def theme_sum(self) -> dict[str, float]:
        used = np.flatnonzero(self._theme_sums)
        return dict(zip(self._terms[used].tolist(), self._theme_sums[used].tolist(), strict=True))

    def _scores(self, blog: BlogFacts, posts: int, totals: BlogTotals) -> Json:
        prior = self._settings.prior_posts
        trank = formulas.trank(totals.btopic, totals.mean_score, self._settings.c)
        # What one post alone says is found by its TRank, and would take most of the room here.
        recurs = (totals.aboutness >= p.PASSING_MENTION) & (totals.posts > 1)
        share = formulas.share(totals.sustained, posts, prior) * (recurs | (trank == 0))
        profile = self._profile(totals)
        fields: Json = {
            "post_count": posts,
            "per_post": 1 / (posts + prior),
            "names": _names(blog),
            "name_terms": " ".join([terms(f"{blog.title} {blog.key}"), *blog.anchors]),
            # Most terms have a TRank of exactly 1. As plain text they cost the engine far less.
            "trank": self._features(totals.term, trank * (trank != 1)),
            "trank_of_one": " ".join(self._terms[totals.term[trank == 1]].tolist()),
            "share": self._features(totals.term, share),
            "main_topics": [topic.label for topic in profile[: p.MAIN_TOPICS]],
            "interests": [topic.term for topic in profile[: p.INTERESTS] if topic.posts > 1],
            "profile": profile,
        }
        self._add_anchors(fields, blog.anchors)
        return fields

    def _themes(self, blog: BlogFacts, posts: int, terms: Ints, weights: Floats) -> dict[str, float]:
        best = self._best(terms, weights * (self._idf[terms] > 0), p.THEMES)
        kept = weights[best] * formulas.confidence(posts)
        if not blog.hidden:
            self._theme_sums[terms[best]] += kept
        return self._features(terms[best], kept)

    def _likeness(self, posts: int, totals: BlogTotals) -> Json:
        """What `like:` compares: the named blogs' signatures with the others' characters."""
        idf = self._telling_idf[totals.term] * (totals.aboutness >= p.PASSING_MENTION)
        character = formulas.character(
            totals.sustained, totals.aboutness, idf, posts, self._settings.prior_posts
        )
        weights = np.sqrt(totals.sustained) * idf
        best = self._best(totals.term, weights, p.CHARACTER_TERMS)
        kept, leading = best[: p.CHARACTER_TERMS_A_POST * posts], best[: p.SIGNATURE_TERMS]
        return {
            "character": self._features(totals.term[kept], character[kept]),
            "signature": self._features(totals.term[leading], formulas.unit(weights[leading]).round(3)),
        }

    def _meanings(self, partition: Partition, rows: sparse.csr_array) -> NDArray[np.int8]:
        """A blog's title and description count as one more post."""
        space, places, idf = self._statistics.space, self._statistics.places, self._statistics.idf
        if not space.dimensions:
            return np.zeros((len(partition.blogs), 0), np.int8)
        topics = np.flatnonzero(self._places)
        meanings = rows[:, topics] @ space.vectors(self._places[topics] - 1)
        for meaning, blog, posts in zip(meanings, partition.blogs, partition.sizes, strict=True):
            named = f"{blog.title if blog.title != blog.key else ''} {blog.description}"
            if said := sorted(term for term in set(terms(named).split()) if term in places):
                weights = formulas.unit(np.array([idf[term] for term in said])) / np.sqrt(posts)
                meaning += weights @ space.vectors(np.array([places[term] - 1 for term in said]))
        return packed(meanings)

    def _features(self, terms: Ints, values: Floats) -> dict[str, float]:
        kept = values > 0  # The engine refuses 0.
        rounded = np.maximum(values[kept].round(4), 1e-4)
        return dict(zip(self._terms[terms[kept]].tolist(), rounded.tolist(), strict=True))

    def _add_anchors(self, fields: Json, anchors: Anchors) -> None:
        trank, share = fields["trank"], fields["share"]  # A search adds `trank` and `trank_of_one`.
        for term, sites in anchors.items() if self._settings.c else ():
            trank[term] = trank.get(term, 0) + self._settings.c * sites
        linking = np.array(list(anchors.values()), float)
        worth = p.ANCHOR_POSTS * formulas.sustained(linking, np.ones(len(anchors)))
        for term, posts in zip(anchors, worth.tolist(), strict=True):
            share[term] = share.get(term, 0) + posts * fields["per_post"]

    def _best(self, terms: Ints, weights: Floats, count: int) -> Ints:
        """Term numbers differ from partition to partition, so ties go by the terms themselves."""
        some = np.flatnonzero(weights)
        return some[np.lexsort((self._alphabetical[terms[some]], -weights[some]))[:count]]

    def _profile(self, totals: BlogTotals) -> list[MainTopic]:
        named = totals.aboutness + totals.tagged
        weights = named**p.PROFILE_DAMPING * self._worth[totals.term] * self._idf[totals.term]
        best = self._best(totals.term, weights * (totals.aboutness >= p.MAIN_ABOUTNESS), p.PROFILE_TOPICS)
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
