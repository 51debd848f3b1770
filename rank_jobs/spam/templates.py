"""How much of a post is its own, in a blog whose posts repeat each other. A sketch is too coarse to tell."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from blogspider.text.fingerprints import LONGEST
from rank_jobs.spam.parameters import FILLED_IN

_WORD = re.compile(r"\w+")


class Template(NamedTuple):
    own_words: float  # The median number of different words that are neither the template's nor the title's.
    filled_in: int  # Posts that are the template with words of their title put in, and next to nothing else.
    posts: int


def template_of(posts: Sequence[tuple[str, str]]) -> Template:
    """`posts` are titles and texts."""
    texts = [set(_WORD.findall(text[:LONGEST].lower())) for _, text in posts]
    uses = Counter(word for words in texts for word in words)
    template = {word for word, count in uses.items() if count >= FILLED_IN.template_share * len(posts)}
    own, filled_in = [], 0
    for (title, _), words in zip(posts, texts, strict=True):
        # A Korean word takes a particle when it is put into a sentence.
        keywords = tuple(word for word in set(_WORD.findall(title.lower())) - template if len(word) > 1)
        inserted = {word for word in words - template if word.startswith(keywords)}
        own.append(len(words - template - inserted))
        # With nothing inserted, it may be the note under each picture of a comic.
        filled_in += bool(inserted) and own[-1] <= FILLED_IN.own_words
    is_caption = len(template) < FILLED_IN.shortest_template
    return Template(median(own or [0]), 0 if is_caption else filled_in, len(posts))
