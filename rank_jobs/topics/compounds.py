"""Terms made of terms: phrases such as "machine learning", and Korean compounds such as 프로야구.

A phrase's term is its words' terms run together, so 딥 러닝 and 딥러닝 are one term.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from blogspider.text.analysis import compound_pieces, is_korean, joined
from rank_jobs.topics.text import Counts, Floats, Ints, Occurrences, Vocabulary, look_up, pair

# What a compound counts for one of its pieces when nothing is known, and how many blogs that guess is worth.
PRIOR_CREDIT = 0.2
PRIOR_BLOGS = 2
# Below this credit, on the word of this many blogs, the compound means something else.
LEAST_CREDIT = 0.15
ENOUGH_BLOGS = 5


class Phrases:
    def __init__(
        self,
        words: Mapping[tuple[str, str], bool],
        vocabulary: Vocabulary,
        tagged: Collection[tuple[str, str]] = (),
    ) -> None:
        """`words` tells for each phrase whether it is really one word, written with a stray space."""
        rows = sorted(
            (first, second, vocabulary.number(joined((a, b))), solid, (a, b) in tagged)
            for (a, b), solid in words.items()
            if (first := vocabulary.find(a)) and (second := vocabulary.find(b))
        )
        self.first, self.second, self.term, solid, is_tag = np.array(rows, np.int64).reshape(-1, 5).T
        self._pairs = pair(self.first, self.second)
        self._solid, self._is_tag = solid.astype(bool), is_tag.astype(bool)

    def find(self, found: Occurrences) -> tuple[Ints, Ints]:
        """Where phrases start, and which they are."""
        starts, which = look_up(self._pairs, pair(found.term[:-1], found.term[1:]))
        return np.flatnonzero(starts), which

    def join(self, found: Occurrences) -> tuple[Occurrences, Occurrences]:
        """Add the phrases, and take away the halves of those that are one word.

        Also gives the words that only qualify the next one, as "craft" does where bloggers tag "craft beer".
        """
        starts, which = self.find(found)
        kept = np.ones(len(found.term), bool)
        solid = starts[self._solid[which]]
        kept[solid] = kept[solid + 1] = False
        qualifying = starts[self._is_tag[which] & kept[starts]]
        whole = Occurrences(
            np.concatenate([found.term[kept], self.term[which]]),
            np.concatenate([found.post[kept], found.post[starts]]),
            np.concatenate([found.field[kept], found.field[starts]]),
        )
        return whole, Occurrences(found.term[qualifying], found.post[qualifying], found.field[qualifying])


class Pieces:
    """Links from each compound to its pieces."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        links = [
            (compound, vocabulary.number(piece))
            for compound, term in enumerate(vocabulary.terms())
            for piece in compound_pieces(term)
        ]
        self.compound, self.piece = np.array(links, np.int64).reshape(-1, 2).T.copy()

    def of(self, terms: Ints) -> tuple[Ints, Ints]:
        """The links that leave `terms`: for each, its place in `terms` and its own number."""
        first = np.searchsorted(self.compound, terms)
        sizes = np.searchsorted(self.compound, terms, side="right") - first
        place = np.repeat(np.arange(len(terms)), sizes)
        return place, np.arange(len(place)) + (first - (np.cumsum(sizes) - sizes))[place]


class CreditVotes:
    """Learns how far a compound counts for a piece, with one vote a blog.

    Posts that say 프로야구 tend to say 야구 as well. Posts that say 자바스크립트 seldom say 자바.
    """

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self._shares = np.zeros(len(pieces.piece))
        self.blogs = np.zeros(len(pieces.piece), np.int64)

    def add_blog(self, counts: Counts) -> None:
        entry, link = self._pieces.of(counts.term)
        wanted = pair(self._pieces.piece[link], counts.post[entry])
        also_alone, _ = look_up(pair(counts.term, counts.post), wanted)
        links, group = np.unique(link, return_inverse=True)
        self._shares[links] += np.bincount(group, also_alone) / np.bincount(group)
        self.blogs[links] += 1

    def credits(self) -> Floats:
        credits = (self._shares + PRIOR_CREDIT * PRIOR_BLOGS) / (self.blogs + PRIOR_BLOGS)
        return np.where((credits < LEAST_CREDIT) & (self.blogs >= ENOUGH_BLOGS), 0, credits)


def korean_splits(vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    """Each way to write a Korean word as two words that are also in use."""
    for term in vocabulary.terms():
        if len(term) > 2 and is_korean(term):
            for cut in range(1, len(term)):
                if vocabulary.find(term[:cut]) and vocabulary.find(term[cut:]):
                    yield term[:cut], term[cut:]
