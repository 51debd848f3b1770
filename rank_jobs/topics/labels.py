"""How bloggers name their topics: the words and phrases of titles, tags and categories."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Self, TypeVar

import msgspec

from blogspider.text.analysis import is_korean, joined, word_tokens
from rank_jobs.topics.parameters import TAG_PHRASE_USES
from rank_jobs.topics.sources import PostTerms

N = TypeVar("N", int, float)
LONGEST_LABEL = 40
RARE_SPELLING = 1 / 8  # Of the commonest. Titles put capitals on any word, so lower case wins unless so rare.
_MARKED = re.compile("[A-Za-z][-.][A-Za-z]")
_OPERATORS = re.compile(r'["“”:]|(?<!\S)-')


class LabelCounts(msgspec.Struct):
    words: dict[str, int] = {}  # As written: the blogs that have each in a title or a tag.
    tagging_blogs: dict[str, int] = {}  # By term: the blogs that have it as a whole tag.
    tagging: dict[str, float] = {}  # By term: the logarithm of its tagged posts, summed over those blogs.
    two_word_tags: dict[str, dict[str, int]] = {}  # By their terms: the posts with each spelling.

    def add_blog(self, posts: Iterable[PostTerms]) -> None:
        words: set[str] = set()
        tagged: Counter[str] = Counter()
        for post in posts:
            tags, tag_terms = post.tags + post.categories, post.tag_terms + post.category_terms
            words.update(post.title.split(), *map(str.split, tags))
            tagged.update(list(dict.fromkeys(joined(terms.split()) for terms in tag_terms if terms)))
            for tag, terms in zip(tags, tag_terms, strict=True):
                if terms.count(" ") == 1 and _is_plain(tag):
                    _add(self.two_word_tags.setdefault(terms, {}), [(tag, 1)])
        _add(self.words, ((word, 1) for word in words if not is_korean(word)))
        _add(self.tagging_blogs, ((term, 1) for term in tagged))
        _add(self.tagging, ((term, math.log(count)) for term, count in tagged.items()))

    def add(self, other: Self) -> None:
        _add(self.words, other.words.items())
        _add(self.tagging_blogs, other.tagging_blogs.items())
        _add(self.tagging, other.tagging.items())
        for terms, spellings in other.two_word_tags.items():
            _add(self.two_word_tags.setdefault(terms, {}), spellings.items())

    def tagged_phrases(self) -> list[str]:
        """As two terms with a space between them."""
        return [terms for terms, tags in self.two_word_tags.items() if sum(tags.values()) >= TAG_PHRASE_USES]

    def marked_phrases(self) -> list[str]:
        """The same for the words that a mark divides, such as Node.js and Wi-Fi."""
        marked = (
            word_tokens(word) for word, blogs in self.words.items() if blogs > 1 and _MARKED.search(word)
        )
        return [f"{found[0].term} {found[1].term}" for found in marked if len(found) == 2]

    def labels(self, phrases: Iterable[str]) -> dict[str, str]:
        """The commonest spelling of each term that was stemmed, folded or run together."""
        written: dict[str, dict[str, int]] = defaultdict(dict)
        for word, blogs in self.words.items():
            for token in word_tokens(word):
                _add(written[token.term], [(token.surface, blogs)])
        labels = {term: _commonest(spellings) for term, spellings in written.items()}
        for phrase in sorted(phrases):
            tags, words = self.two_word_tags.get(phrase), phrase.split()
            spaced = _commonest(tags) if tags else " ".join(labels.get(word, word) for word in words)
            labels.setdefault(joined(words), spaced)
        return labels


def _add(sums: dict[str, N], values: Iterable[tuple[str, N]]) -> None:
    for key, value in values:
        sums[key] = sums.get(key, 0) + value


def _is_plain(tag: str) -> bool:
    """Whether a tag, typed as a query, means its own words and nothing else."""
    return len(tag) <= LONGEST_LABEL and not _OPERATORS.search(tag)


def _commonest(spellings: dict[str, int]) -> str:
    best = max(spellings, key=lambda spelling: (spellings[spelling], spelling))
    in_lower_case = spellings.get(best.lower(), 0) >= RARE_SPELLING * spellings[best]
    return best.lower() if best.istitle() and in_lower_case else best
