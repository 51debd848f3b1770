"""How bloggers name their topics: the words and phrases of titles, tags and categories."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from blogspider.model.records import Json
from blogspider.text.analysis import is_korean, joined, word_tokens

SOURCE_FIELDS = ("title", "tags", "categories")
LONGEST_LABEL = 40
TITLE_PHRASE_BLOGS = 3
_OPERATORS = re.compile(r'["“”:]|(?<!\S)-')


class Names:
    def __init__(self) -> None:
        self.whole_tags: dict[str, list[int]] = defaultdict(list)  # By term: its posts in each blog.
        self._words: Counter[str] = Counter()
        self._tags: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._title_pairs: Counter[tuple[str, str]] = Counter()

    def add_blog(self, posts: Iterable[Json]) -> None:
        words: set[str] = set()
        pairs: set[tuple[str, str]] = set()
        tagged: Counter[str] = Counter()
        for post in posts:
            tags = post["tags"] + post["categories"]
            words.update(post["title"].split(), *map(str.split, tags))
            pairs.update(pairwise(post["title_terms"].split()))
            tag_terms = post["tag_terms"] + post["category_terms"]
            tagged.update(set(tag_terms))
            for tag, terms in zip(tags, tag_terms, strict=True):
                if terms.count(" ") == 1 and _is_plain(tag):
                    first, second = terms.split()
                    self._tags[first, second][tag] += 1
        for terms, count in tagged.items():
            self.whole_tags[joined(terms.split())].append(count)
        self._words.update(words)
        self._title_pairs.update(pairs)

    def tagged_phrases(self) -> list[tuple[str, str]]:
        """Tags of two words that were used more than once."""
        return sorted(words for words, written in self._tags.items() if written.total() > 1)

    def phrases(self) -> set[tuple[str, str]]:
        """Those tags, and pairs that several blogs have in titles."""
        tagged = set(self.tagged_phrases())
        titled = {words for words, blogs in self._title_pairs.items() if blogs >= TITLE_PHRASE_BLOGS}
        return {words for words in tagged | titled if not any(word[0].isdigit() for word in words)}

    def labels(self) -> dict[str, str]:
        """The commonest spelling of each term that was stemmed, folded or run together."""
        written: dict[str, Counter[str]] = defaultdict(Counter)
        for word, blogs in self._words.items():
            if not is_korean(word):
                for token in word_tokens(word):
                    written[token.term][token.surface] += blogs
        labels = {term: _commonest(spellings) for term, spellings in written.items()}
        for first, second in sorted(self.phrases()):
            tag = self._tags.get((first, second))
            spaced = _commonest(tag) if tag else f"{labels.get(first, first)} {labels.get(second, second)}"
            labels.setdefault(joined((first, second)), spaced)
        return labels


def _is_plain(tag: str) -> bool:
    """Whether a tag, typed as a query, means its own words and nothing else."""
    return len(tag) <= LONGEST_LABEL and not _OPERATORS.search(tag)


def _commonest(spellings: Counter[str]) -> str:
    """In lower case unless that is rare, since titles put capitals on any word."""
    best = max(spellings, key=lambda spelling: (spellings[spelling], spelling))
    return best.lower() if best.istitle() and 8 * spellings[best.lower()] >= spellings[best] else best
