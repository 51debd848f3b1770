"""Korean compounds such as 프로야구, and how far they count for their pieces."""

from typing import NamedTuple, Self

import numpy as np

from blogspider.text.analysis import compound_pieces
from rank_jobs.topics.arrays import Floats, Ints, look_up, pair, sum_by, unpair
from rank_jobs.topics.tokens import Counts, Vocabulary


class Pieces(NamedTuple):
    """Links from each compound to its pieces, sorted by compound."""

    compound: Ints
    piece: Ints

    @classmethod
    def of(cls, vocabulary: Vocabulary, numbers: Ints) -> Self:
        terms = vocabulary.terms()
        numbers = numbers[np.array([not terms[number].isascii() for number in numbers.tolist()], bool)]
        pieces = [compound_pieces(terms[number]) for number in numbers.tolist()]
        compounds = np.repeat(numbers, list(map(len, pieces)))
        return cls(compounds, vocabulary.numbers(piece for some in pieces for piece in some))

    def including(self, vocabulary: Vocabulary, numbers: Ints) -> "Pieces":
        more = Pieces.of(vocabulary, np.setdiff1d(numbers, self.compound))
        return Pieces(*unpair(np.sort(np.concatenate([pair(*self), pair(*more)]))))

    def leaving(self, terms: Ints) -> tuple[Ints, Ints]:
        """The links from `terms`: for each, its place in `terms` and its own number."""
        first = np.searchsorted(self.compound, terms)
        sizes = np.searchsorted(self.compound, terms, side="right") - first
        place = np.repeat(np.arange(len(terms)), sizes)
        return place, np.arange(len(place)) + (first - (np.cumsum(sizes) - sizes))[place]


def credit_votes(pieces: Pieces, counts: Counts, blog_of_post: Ints) -> tuple[Floats, Ints]:
    """For each link, the sum of the blogs' votes, and their number.

    A blog's vote is the share of its posts with the compound that also have the piece alone. Posts that say
    프로야구 tend to say 야구 as well. Posts that say 자바스크립트 seldom say 자바.
    """
    entry, link = pieces.leaving(counts.term)
    post = counts.post[entry]
    also_alone, _ = look_up(pair(counts.term, counts.post), pair(pieces.piece[link], post))
    voters, voter = np.unique(pair(link, blog_of_post[post]), return_inverse=True)
    votes = sum_by(voter, also_alone.astype(float)) / np.bincount(voter)
    links, size = unpair(voters)[0], len(pieces.piece)
    return sum_by(links, votes, size), np.bincount(links, minlength=size)
