"""Turns a blog's text into how far each post is about each term, and sums that for the blog."""

from typing import NamedTuple

import numpy as np

from rank_jobs.topics import formulas
from rank_jobs.topics.compounds import PRIOR_CREDIT, Phrases, Pieces
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.text import (
    BREAK,
    BlogText,
    Counts,
    Field,
    Floats,
    Ints,
    Occurrences,
    Vocabulary,
    look_up,
    pair,
    tally,
    unpair,
)


class About(NamedTuple):
    """One entry for each term of each post, sorted by term and then by post."""

    term: Ints
    post: Ints
    value: Floats


class Totals(NamedTuple):
    """One entry for each term of a blog."""

    key: str
    post_count: int
    term: Ints
    posts: Ints  # That mention it.
    titled: Ints  # That have it in the title.
    tagged: Ints  # That have it in a tag or a category.
    confirmed: Ints  # That are tagged with it and also say it.
    aboutness: Floats
    sustained: Floats
    btopic: Floats
    mean_score: Floats


class Reader:
    def __init__(self, statistics: Statistics, vocabulary: Vocabulary, pieces: Pieces | None = None) -> None:
        phrases = {(a, b): solid for a, b, solid in statistics.phrases}
        self._phrases = Phrases(phrases, vocabulary, set(statistics.tagged_phrases))
        self._pieces = pieces or Pieces(vocabulary)
        self._pivotal = vocabulary.table(dict.fromkeys(statistics.pivotal, 1))
        terms = vocabulary.terms()
        links = zip(self._pieces.compound.tolist(), self._pieces.piece.tolist(), strict=True)
        unlike = statistics.unlike()

        def credit(compound: str, piece: str) -> float:
            if any(other in compound for other in unlike.get(piece, ())):  # 딥러닝모델 goes with 딥러닝.
                return 0
            return statistics.credits.get(f"{compound} {piece}", PRIOR_CREDIT)

        self._credits = np.array([credit(terms[c], terms[p]) for c, p in links], float)

    def read(self, text: BlogText) -> tuple[About, Totals]:
        found = text.occurrences()
        counts, qualifying = map(tally, self._phrases.join(found))
        body_length = text.lengths[:, Field.BODY].astype(float)
        times = _discounted(counts, qualifying)
        value = formulas.aboutness(times, body_length[counts.post], _label_worth(text, found, counts))
        about = About(counts.term, counts.post, value)
        return about, self._totals(text, counts, self._with_pieces(about))

    def _with_pieces(self, about: About) -> About:
        """A post about 프로야구 is about 야구 too, as far as the compound's credit goes."""
        entry, link = self._pieces.of(about.term)
        entry, link = entry[self._credits[link] > 0], link[self._credits[link] > 0]
        if not len(link):
            return about
        credited = pair(self._pieces.piece[link], about.post[entry])
        pairs = np.concatenate([pair(about.term, about.post), credited])
        values = np.concatenate([about.value, about.value[entry] * self._credits[link]])
        order = np.argsort(pairs, kind="stable")
        starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        return About(*unpair(pairs[order][starts]), np.maximum.reduceat(values[order], starts))

    def _totals(self, text: BlogText, counts: Counts, about: About) -> Totals:
        starts = np.flatnonzero(np.diff(about.term, prepend=-1))
        terms, aboutness = about.term[starts], np.add.reduceat(about.value, starts)
        place = np.searchsorted(terms, counts.term)

        def total(values: Floats) -> Floats:
            return np.bincount(place, values, len(terms)).astype(float)

        title, tag, category, body = counts.times.T
        tf = title + tag + body
        holding = total(np.sign(tf))
        scores = total(np.sign(tf) * formulas.post_score(np.maximum(tf, 1)))
        return Totals(
            text.key,
            text.posts,
            terms,
            posts=np.diff(starts, append=len(about.term)),
            titled=total(np.sign(title)).astype(np.int64),
            tagged=total(np.sign(tag + category)).astype(np.int64),
            confirmed=total(np.sign((tag + category) * (title + body))).astype(np.int64),
            aboutness=aboutness,
            sustained=formulas.sustained(aboutness, np.maximum.reduceat(about.value, starts)),
            btopic=total(title + tag + body * self._pivotal[counts.term]),
            mean_score=scores / np.maximum(holding, 1),
        )


def _discounted(counts: Counts, qualifying: Counts) -> Floats:
    """A post on craft beer is hardly about crafts: the word counts as the piece of a compound does."""
    _, entries = look_up(pair(counts.term, counts.post), pair(qualifying.term, qualifying.post))
    times = counts.times.copy()
    times[entries] -= (1 - PRIOR_CREDIT) * qualifying.times
    return times


def _label_worth(text: BlogText, found: Occurrences, counts: Counts) -> Floats:
    """For each entry of `counts`: what it is worth that the term is in a tag or a category."""
    ends_label = (found.term == BREAK) & ((found.field == Field.TAG) | (found.field == Field.CATEGORY))
    labels = np.bincount(found.post[ends_label], minlength=text.posts).astype(float)
    worth = formulas.label_worth(labels)[counts.post]
    labelled = counts.times[:, Field.TAG] + counts.times[:, Field.CATEGORY] > 0
    _, term, posts = np.unique(counts.term[labelled], return_inverse=True, return_counts=True)
    worth[labelled] *= formulas.habit_worth(posts, text.posts)[term]
    return worth
