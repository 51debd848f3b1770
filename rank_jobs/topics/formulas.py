"""The formulas of docs/ranking.md. Each takes arrays, one entry a term or a post."""

import math

import numpy as np

from rank_jobs.topics import parameters as p
from rank_jobs.topics.arrays import Flags, Floats, Ints, sum_by
from rank_jobs.topics.tokens import Field


def pivoted_idf(posts_with_term: Floats, blogs: int, pivot: int) -> Floats:
    distance: Floats = np.abs(posts_with_term - pivot)
    return np.log(blogs / (distance + 1))


def top_terms(scores: Floats, share: float) -> Flags:
    """The best `share` of the scores, and any that tie with the last of those."""
    wanted = math.ceil(share * len(scores))
    return scores >= (np.sort(scores)[-wanted] if wanted else math.inf)


def post_score(tf: Floats) -> Floats:
    return 1 + np.log(tf)


def trank(btopic: Floats, mean_post_score: Floats, c: float) -> Floats:
    return c * btopic + mean_post_score


def is_one_word(unspaced: Floats, spaced: Ints, first_half: Floats) -> Flags:
    """By posts: it is mostly written as one word, or often so and its first half is seldom used alone."""
    often = unspaced > p.UNSPACED_RATIO * spaced
    return (unspaced > spaced) | (often & (spaced > p.BOUND_HALF_SHARE * first_half))


def credit(votes: Floats, blogs: Floats) -> Floats:
    """How far a compound counts for a piece: the mean vote of the blogs, starting from a guess."""
    mean = (votes + p.PRIOR_CREDIT * p.PRIOR_BLOGS) / (blogs + p.PRIOR_BLOGS)
    return np.where((mean < p.LEAST_CREDIT) & (blogs >= p.ENOUGH_BLOGS), 0, mean)


def aboutness(times: Floats, body_length: Floats, label_worth: Floats) -> Floats:
    """How likely a post is to be about a term, from 0 to 1. Each field is a separate chance to show it."""
    present = np.minimum(times, 1)
    tf = times[:, Field.BODY]
    by_title = p.TITLE_EVIDENCE * present[:, Field.TITLE]
    by_label = p.LABEL_EVIDENCE * label_worth * np.maximum(present[:, Field.TAG], present[:, Field.CATEGORY])
    by_body = (tf / (tf + 1 + body_length / p.TYPICAL_BODY)) ** 2
    doubt: Floats = (1 - by_title) * (1 - by_label) * (1 - by_body)
    return 1 - doubt


def label_worth(labels_on_post: Floats) -> Floats:
    """A post with very many tags is not about each of them."""
    return np.minimum(1, np.sqrt(p.FULL_WORTH_LABELS / np.maximum(labels_on_post, 1)))


def habit_worth(labelled_posts: Ints, blog: Ints, posts_of_blog: Ints) -> Floats:
    """Tags that are on nearly every post say nothing of any one post, so together they count as one."""
    habits = labelled_posts >= np.maximum(p.HABIT_SHARE * posts_of_blog[blog], p.HABIT_POSTS)
    return np.where(habits, 1 / np.maximum(sum_by(blog, habits.astype(float))[blog], 1), 1)


def sustained(total: Floats, largest: Floats) -> Floats:
    """A sum with its largest part all but left out, so that no one post or link makes an interest."""
    return total - p.BEST_POST_DISCOUNT * largest


def share(aboutness: Floats, posts: int, prior_posts: int) -> Floats:
    return aboutness / (posts + prior_posts)


def character(sustained: Floats, aboutness: Floats, idf: Floats, posts: int, prior_posts: int) -> Floats:
    """A blog's topics as a vector, whose length nears 1 if it has many posts and its topics recur."""
    length = math.sqrt(aboutness @ idf**2) or 1
    return np.sqrt(sustained) * idf / length * math.sqrt((posts - 1) / (posts + prior_posts))


def confidence(posts: int) -> float:
    """What a blog's themes count for. One post makes no interest."""
    return math.sqrt((posts - 1) / posts)


def reliability(blogs: int) -> float:
    """Of meanings that were learned from so many blogs."""
    return blogs / (blogs + p.RELIABLE_BLOGS)


def idf(posts_with_term: Floats, posts: int) -> Floats:
    return np.log((posts + 1) / (posts_with_term + 0.5))


def name_worth(whole_tag_blogs: Floats, naming_blogs: Floats, blogs: Floats) -> Floats:
    """The blogs that use a good name for a topic also tag with it, unlike "day"."""
    return np.sqrt((whole_tag_blogs + p.NAMING_WORTH * naming_blogs) / (blogs + 2))


def tag_worth(confirmed: Floats, tagging_blogs: Floats) -> Floats:
    """The posts that are tagged with a good name say it too, unlike "misc"."""
    return (confirmed + 0.5) / (tagging_blogs + 1)


def focus(aboutness: Floats, posts: Floats) -> Floats:
    """The posts that use a good name tend to be about it, unlike those that use "read"."""
    return np.minimum(1, aboutness / posts / p.FULL_FOCUS)


def prominence(worth: Floats, tagging: Floats, reach: Floats) -> Floats:
    return worth * (tagging + np.log1p(reach))


def relatedness(together: Floats, reach: Floats) -> Floats:
    """How well terms tell of a topic: how much they go with it, against how much they are used at all."""
    return together / (reach + p.REACH_PRIOR) ** p.REACH_DAMPING


def telling_closeness(usual: float, blogs: int) -> float:
    """From this closeness to a topic's related terms on, a blog need not name the topic."""
    return p.CLOSENESS_FACTOR * usual + max(p.CLOSENESS_MARGIN, p.CLOSENESS_BLOGS / max(blogs, 1))


def unit(vector: Floats) -> Floats:
    return vector / (math.sqrt(vector @ vector) or 1)
