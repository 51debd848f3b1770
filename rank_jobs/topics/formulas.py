"""The formulas of docs/ranking.md. Each takes arrays, one entry a term or a post."""

import math

import numpy as np

from rank_jobs.topics.text import Field, Flags, Floats, Ints

TYPICAL_BODY = 200  # Terms.


def pivoted_idf(posts_with_term: Ints, blogs: int, pivot: int) -> Floats:
    return np.log(blogs / (np.abs(posts_with_term - pivot) + 1))


def top_terms(scores: Floats, share: float) -> Flags:
    """The best `share` of the scores, and any that tie with the last of those."""
    wanted = math.ceil(share * len(scores))
    return scores >= (np.sort(scores)[-wanted] if wanted else math.inf)


def post_score(tf: Floats) -> Floats:
    return 1 + np.log(tf)


def trank(btopic: Floats, mean_post_score: Floats, c: float) -> Floats:
    return c * btopic + mean_post_score


def aboutness(times: Floats, body_length: Floats, label_worth: Floats) -> Floats:
    """How likely a post is to be about a term, from 0 to 1. Each field is a separate chance to show it."""
    present = times > 0
    tf = times[:, Field.BODY]
    in_body = (tf / (tf + 1 + body_length / TYPICAL_BODY)) ** 2
    labelled = present[:, Field.TAG] | present[:, Field.CATEGORY]
    doubt: Floats = (
        (1 - 0.6 * present[:, Field.TITLE])
        * (1 - 0.6 * labelled * label_worth)
        * (1 - 0.2 * present[:, Field.HEADING])
        * (1 - in_body)
    )
    return 1 - doubt


def label_worth(labels_on_post: Floats) -> Floats:
    """A post with very many tags is not about each of them."""
    return np.minimum(1, np.sqrt(5 / np.maximum(labels_on_post, 1)))


def interest(total_aboutness: Floats, posts: int, prior_posts: int) -> Floats:
    return total_aboutness / (posts + prior_posts)


def rarity(blogs_with_term: Ints, blogs: int) -> Floats:
    return np.log((blogs + 1) / (blogs_with_term + 0.5))
