"""The first passes of a full run: the collection's phrases, compounds and terms of middling frequency."""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from blogspider.text.analysis import is_korean
from rank_jobs.topics import formulas
from rank_jobs.topics.arrays import Floats, Ints, SparseSums, add_at, count_distinct, pair, unpair
from rank_jobs.topics.compounds import Pieces, credit_votes
from rank_jobs.topics.labels import LabelCounts
from rank_jobs.topics.parameters import TITLE_PHRASE_BLOGS
from rank_jobs.topics.partition import Partition
from rank_jobs.topics.phrases import Phrase, PhraseFinder, korean_splits
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.statistics import Statistics
from rank_jobs.topics.tokens import BREAK, Field, Vocabulary, tally
from rank_jobs.workers import Held, RankWorkers


class _TermCounts(NamedTuple):
    """Of one partition, by its own term numbers."""

    blogs: int
    terms: str
    posts_with_term: Ints
    title_pairs: Ints
    blogs_with_title_pair: Ints
    pieces: Pieces
    votes: tuple[Floats, Ints]
    labels: LabelCounts


class Frequencies:
    """The counts of all partitions, merged."""

    def __init__(self, workers: RankWorkers, partitions: Sequence[Held[Partition]]) -> None:
        self.labels = LabelCounts()
        self._vocabulary = Vocabulary()
        self._blogs = 0
        self._posts_with_term = np.zeros(1)
        self._title_pairs, self._votes = SparseSums(1), SparseSums(2)
        for counts in workers.map(_count_terms, partitions):
            self._add(counts)
        self._terms = self._vocabulary.terms()
        self.named_phrases = self._named_phrases()
        written = compress(self._terms, self._posts_with_term)  # Others are only pieces of compounds.
        spaced = sorted(self.named_phrases.union(korean_splits(written)))
        self._candidates = list(map(Phrase.of, spaced))
        self._posts_with_phrase = np.zeros(len(spaced), np.int64)
        for which, posts in workers.map(partial(_count_phrases, PhraseFinder(self._candidates)), partitions):
            self._posts_with_phrase[which] += posts

    def statistics(self, settings: Settings) -> Statistics:
        used = np.flatnonzero(self._posts_with_term)
        pidf = formulas.pivoted_idf(self._posts_with_term[used], self._blogs, settings.pivot)
        top = formulas.top_terms(pidf, settings.top_share)
        return Statistics(
            settings=settings,
            pivotal=[self._terms[term] for term in used[top]],
            least_pidf=min(pidf[top].tolist(), default=None),
            phrases=self._phrases(),
            credits=self._credits(),
        )

    def _add(self, counts: _TermCounts) -> None:
        number = self._vocabulary.numbers(counts.terms.split())
        first, second = unpair(counts.title_pairs)
        self._blogs += counts.blogs
        self._posts_with_term = add_at(self._posts_with_term, number, counts.posts_with_term)
        self._title_pairs.add(pair(number[first], number[second]), counts.blogs_with_title_pair)
        self._votes.add(pair(number[counts.pieces.compound], number[counts.pieces.piece]), *counts.votes)
        self.labels.add(counts.labels)

    def _spaced(self, pairs: Ints) -> list[str]:
        return [f"{self._terms[a]} {self._terms[b]}" for a, b in zip(*unpair(pairs), strict=True)]

    def _named_phrases(self) -> set[str]:
        """Tags of two words, and pairs that several blogs have in titles."""
        pairs, (blogs,) = self._title_pairs.totals()
        phrases = self.labels.tagged_phrases() + self._spaced(pairs[blogs >= TITLE_PHRASE_BLOGS])
        phrases += self.labels.marked_phrases()
        return {phrase for phrase in phrases if not any(word[0].isdigit() for word in phrase.split())}

    def _phrases(self) -> list[Phrase]:
        """Those in use, the commonest first."""
        spaced = self._posts_with_phrase
        order = np.argsort(-spaced, kind="stable")[: np.count_nonzero(spaced)]
        used = [self._candidates[place] for place in order]
        unspaced, first_half = (
            self._posts_with([p.term for p in used]),
            self._posts_with([p.first for p in used]),
        )
        tags = set(self.labels.tagged_phrases())
        return [
            replace(p, is_tag=p.spaced in tags, is_one_word=solid and is_korean(p.term))
            for p, solid in zip(
                used, formulas.is_one_word(unspaced, spaced[order], first_half).tolist(), strict=True
            )
        ]

    def _posts_with(self, terms: Sequence[str]) -> Floats:
        known = np.array([term in self._vocabulary for term in terms], bool)
        posts = np.zeros(len(terms))
        posts[known] = self._posts_with_term[
            self._vocabulary.numbers(filter(self._vocabulary.__contains__, terms))
        ]
        return posts

    def _credits(self) -> dict[str, float]:
        links, (votes, blogs) = self._votes.totals()
        voted = blogs > 1
        credits = formulas.credit(votes[voted], blogs[voted]).round(2)
        return dict(zip(self._spaced(links[voted]), credits.tolist(), strict=True))


def _count_terms(partition: Partition) -> _TermCounts:
    found, blog_of_post = partition.occurrences(), partition.blog_of_post()
    counts = tally(found)
    in_title = (found.field == Field.TITLE) & (found.term != BREAK)
    starts = np.flatnonzero(in_title[:-1] & in_title[1:])
    pairs, which = np.unique(pair(found.term[starts], found.term[starts + 1]), return_inverse=True)
    return _TermCounts(
        blogs=len(partition.blogs),
        terms=partition.terms,
        posts_with_term=np.bincount(counts.term, minlength=partition.terms.count(" ") + 1),
        title_pairs=pairs,
        blogs_with_title_pair=count_distinct(which, blog_of_post[found.post[starts]])[1],
        pieces=partition.pieces,
        votes=credit_votes(partition.pieces, counts, blog_of_post),
        labels=partition.labels(),
    )


def _count_phrases(finder: PhraseFinder, partition: Partition) -> tuple[Ints, Ints]:
    """The phrases that the partition has, and in how many posts."""
    found = partition.occurrences()
    starts, which = finder.find(found, partition.vocabulary())
    return count_distinct(which, found.post[starts])
