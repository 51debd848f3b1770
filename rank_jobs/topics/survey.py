"""The first look at the whole collection: its phrases, its compounds and its terms of middling frequency."""

from collections.abc import Iterable

import numpy as np

from blogspider.text.analysis import is_korean
from rank_jobs.topics import formulas
from rank_jobs.topics.compounds import CreditVotes, Phrases, Pieces, korean_splits
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.text import BlogText, Vocabulary, pair, tally


def survey(
    texts: Iterable[BlogText], vocabulary: Vocabulary, named: set[tuple[str, str]], settings: Settings
) -> tuple[Statistics, Pieces]:
    """`named` holds the phrases of titles and tags."""
    phrases = Phrases(dict.fromkeys([*sorted(named), *korean_splits(vocabulary)], False), vocabulary)
    pieces = Pieces(vocabulary)
    votes = CreditVotes(pieces)
    posts_with_term = np.zeros(len(vocabulary), np.int64)
    posts_with_phrase = np.zeros(len(phrases.term), np.int64)
    blogs = 0
    for text in texts:
        found = text.occurrences()
        counts = tally(found)
        starts, which = phrases.find(found)
        np.add.at(posts_with_phrase, np.unique(pair(which, found.post[starts])) >> 32, 1)
        np.add.at(posts_with_term, counts.term, 1)
        votes.add_blog(counts)
        blogs += 1

    terms = vocabulary.terms()
    used = np.flatnonzero(posts_with_term)
    pidf = formulas.pivoted_idf(posts_with_term[used], blogs, settings.pivot)
    solid = formulas.is_one_word(
        posts_with_term[phrases.term], posts_with_phrase, posts_with_term[phrases.first]
    )
    credits = votes.credits()
    statistics = Statistics(
        settings=settings,
        pivotal=[terms[term] for term in used[formulas.top_terms(pidf, settings.top_share)]],
        phrases=[
            (terms[phrases.first[i]], terms[phrases.second[i]], bool(solid[i]) and is_korean(terms[term]))
            for i, term in sorted(enumerate(phrases.term), key=lambda each: -posts_with_phrase[each[0]])
            if posts_with_phrase[i]
        ],
        credits={
            f"{terms[pieces.compound[link]]} {terms[pieces.piece[link]]}": round(float(credits[link]), 2)
            for link in np.flatnonzero(votes.blogs > 1)
        },
    )
    return statistics, pieces
