"""The formulas of docs/ranking.md. Each takes arrays, one entry a term or a post."""

import math

import numpy as np

from rank_jobs.topics.text import Field, Flags, Floats, Ints

TYPICAL_BODY = 200  # Terms.


def pivoted_idf(posts_with_term: Ints, blogs: int, pivot: int) -> Floats:
    distance: Ints = np.abs(posts_with_term - pivot)
    return np.log(blogs / (distance + 1))


def top_terms(scores: Floats, share: float) -> Flags:
    """The best `share` of the scores, and any that tie with the last of those."""
    wanted = math.ceil(share * len(scores))
    return scores >= (np.sort(scores)[-wanted] if wanted else math.inf)


def post_score(tf: Floats) -> Floats:
    return 1 + np.log(tf)


def trank(btopic: Floats, mean_post_score: Floats, c: float) -> Floats:
    return c * btopic + mean_post_score


def is_one_word(unspaced: Ints, spaced: Ints, first_half: Ints) -> Flags:
    """By posts: it is mostly written as one word, or often so and its first half is seldom used alone."""
    return (unspaced > spaced) | ((4 * unspaced > spaced) & (2 * spaced > first_half))


def aboutness(times: Floats, body_length: Floats, label_worth: Floats) -> Floats:
    """How likely a post is to be about a term, from 0 to 1. Each field is a separate chance to show it."""
    present = np.minimum(times, 1)
    tf = times[:, Field.BODY]
    in_body = (tf / (tf + 1 + body_length / TYPICAL_BODY)) ** 2
    labelled = np.maximum(present[:, Field.TAG], present[:, Field.CATEGORY])
    doubt: Floats = (1 - 0.6 * present[:, Field.TITLE]) * (1 - 0.75 * labelled * label_worth) * (1 - in_body)
    return 1 - doubt


def label_worth(labels_on_post: Floats) -> Floats:
    """A post with very many tags is not about each of them."""
    return np.minimum(1, np.sqrt(5 / np.maximum(labels_on_post, 1)))


def habit_worth(labelled_posts: Ints, posts: int) -> Floats:
    """Tags that are on nearly every post say nothing of any one post, so together they count as one."""
    habits = labelled_posts >= max(0.9 * posts, 10)
    return np.where(habits, 1 / max(habits.sum(), 1), 1)


def sustained(total: Floats, largest: Floats) -> Floats:
    """A sum with its largest part all but left out, so that no one post or link makes an interest."""
    return total - 0.9 * largest


def share(aboutness: Floats, posts: int, prior_posts: int) -> Floats:
    return aboutness / (posts + prior_posts)


def character(sustained: Floats, aboutness: Floats, idf: Floats, posts: int, prior_posts: int) -> Floats:
    """A blog's topics as a vector, whose length nears 1 if it has many posts and its topics recur."""
    length = math.sqrt(aboutness @ idf**2) or 1
    return np.sqrt(sustained) * idf / length * math.sqrt((posts - 1) / (posts + prior_posts))


def idf(posts_with_term: Ints, posts: int) -> Floats:
    return np.log((posts + 1) / (posts_with_term + 0.5))


def relatedness(together: Floats, reach: Floats) -> Floats:
    """How well terms tell of a topic: how much they go with it, against how much they are used at all."""
    return together / (reach + 5) ** 0.6


def telling_closeness(usual: float, blogs: int) -> float:
    """Well above the mean of all blogs. Among few blogs ordinary words look related, so it takes more."""
    return 3 * usual + max(0.02, 1.5 / max(blogs, 1))


def unit(vector: Floats) -> Floats:
    return vector / (math.sqrt(vector @ vector) or 1)
