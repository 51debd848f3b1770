"""How far each post of a partition is about each term, and the sums of that for each blog."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from blogspider.text.filler import CATCH_ALLS
from rank_jobs.topics import formulas
from rank_jobs.topics.arrays import Floats, Ints, look_up, pair, run_starts, sum_by, unpair
from rank_jobs.topics.compounds import Pieces
from rank_jobs.topics.parameters import CATCH_ALL_DISCOUNT, PRIOR_CREDIT
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.tokens import BREAK, Counts, Field, Occurrences, Vocabulary, tally


class PostTopics(NamedTuple):
    """One entry for each term of each post, sorted by term and then by post."""

    term: Ints
    post: Ints
    aboutness: Floats


class BlogTotals(NamedTuple):
    """One entry for each term of each blog."""

    term: Ints
    blog: Ints
    posts: Ints  # That mention it.
    titled: Floats  # That have it in the title.
    tagged: Floats  # That have it in a tag or a category.
    confirmed: Floats  # That are tagged with it and also say it.
    aboutness: Floats
    sustained: Floats
    btopic: Floats
    mean_score: Floats

    def by_blog(self, blogs: int) -> Iterator["BlogTotals"]:
        order = np.argsort(self.blog, kind="stable")
        ordered = BlogTotals._make(column[order] for column in self)
        for start, end in pairwise(np.searchsorted(ordered.blog, np.arange(blogs + 1))):
            yield BlogTotals._make(column[start:end] for column in ordered)


class Measured(NamedTuple):
    vocabulary: Vocabulary  # The partition's, with the terms of its phrases.
    posts: PostTopics  # Without what compounds count for their pieces.
    blogs: BlogTotals
    credited: PostTopics  # With it.


def measure(partition: Partition, statistics: Statistics) -> Measured:
    vocabulary, found = partition.vocabulary(), partition.occurrences()
    whole, qualifying, phrase_terms = statistics.phrase_finder.join(found, vocabulary)
    counts = tally(whole)
    body_length = partition.lengths[counts.post, Field.BODY].astype(float)
    times = _discounted(counts, tally(qualifying))
    is_catch_all = vocabulary.table(dict.fromkeys(CATCH_ALLS, 1))[counts.term]
    label_worth = _label_worth(partition, found, counts) * (1 - CATCH_ALL_DISCOUNT * is_catch_all)
    aboutness = formulas.aboutness(times, body_length, label_worth)
    posts = PostTopics(counts.term, counts.post, aboutness)

    pieces = partition.pieces.including(vocabulary, phrase_terms)
    terms = vocabulary.terms()
    links = zip(pieces.compound.tolist(), pieces.piece.tolist(), strict=True)
    credits = np.array([statistics.credit(terms[compound], terms[piece]) for compound, piece in links], float)
    pivotal = vocabulary.table(dict.fromkeys(statistics.pivotal, 1))
    credited = _with_pieces(posts, pieces, credits)
    return Measured(vocabulary, posts, _totals(partition.blog_of_post(), counts, credited, pivotal), credited)


def _discounted(counts: Counts, qualifying: Counts) -> Floats:
    """A post on craft beer is hardly about crafts: the word counts as the piece of a compound does."""
    _, entries = look_up(pair(counts.term, counts.post), pair(qualifying.term, qualifying.post))
    times = counts.times.copy()
    times[entries] -= (1 - PRIOR_CREDIT) * qualifying.times
    return times


def _label_worth(partition: Partition, found: Occurrences, counts: Counts) -> Floats:
    """For each entry of `counts`: what it is worth that the term is in a tag or a category."""
    ends_label = (found.term == BREAK) & ((found.field == Field.TAG) | (found.field == Field.CATEGORY))
    labels = np.bincount(found.post[ends_label], minlength=len(partition.lengths)).astype(float)
    worth = formulas.label_worth(labels)[counts.post]
    labelled = counts.times[:, Field.TAG] + counts.times[:, Field.CATEGORY] > 0
    of_blog = pair(counts.term[labelled], partition.blog_of_post()[counts.post[labelled]])
    tags, tag, posts = np.unique(of_blog, return_inverse=True, return_counts=True)
    worth[labelled] *= formulas.habit_worth(posts, unpair(tags)[1], partition.sizes)[tag]
    return worth


def _with_pieces(posts: PostTopics, pieces: Pieces, credits: Floats) -> PostTopics:
    """A post about 프로야구 is about 야구 too, as far as the compound's credit goes."""
    entry, link = pieces.leaving(posts.term)
    entry, link = entry[credits[link] > 0], link[credits[link] > 0]
    pairs = np.concatenate([pair(posts.term, posts.post), pair(pieces.piece[link], posts.post[entry])])
    values = np.concatenate([posts.aboutness, posts.aboutness[entry] * credits[link]])
    order = np.argsort(pairs, kind="stable")
    starts = run_starts(pairs[order])
    return PostTopics(*unpair(pairs[order][starts]), np.maximum.reduceat(values[order], starts))


def _totals(blog_of_post: Ints, counts: Counts, posts: PostTopics, pivotal: Floats) -> BlogTotals:
    groups = pair(posts.term, blog_of_post[posts.post])
    starts = run_starts(groups)
    group = np.searchsorted(groups[starts], pair(counts.term, blog_of_post[counts.post]))

    def total(values: Floats) -> Floats:
        return sum_by(group, values, len(starts))

    title, tag, category, body = counts.times.T
    tf = title + tag + body
    scores = total(np.sign(tf) * formulas.post_score(np.maximum(tf, 1)))
    aboutness = np.add.reduceat(posts.aboutness, starts)
    return BlogTotals(
        *unpair(groups[starts]),
        posts=np.diff(starts, append=len(groups)),
        titled=total(np.sign(title)),
        tagged=total(np.sign(tag + category)),
        confirmed=total(np.sign((tag + category) * (title + body))),
        aboutness=aboutness,
        sustained=formulas.sustained(aboutness, np.maximum.reduceat(posts.aboutness, starts)),
        btopic=total(title + tag + body * pivotal[counts.term]),
        mean_score=scores / np.maximum(total(np.sign(tf)), 1),
    )
