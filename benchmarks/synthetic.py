"""A made-up blogosphere of any size. Any one blog can be made alone, and always comes out the same.

- Words follow Zipf's law with a steeper tail, so the vocabulary keeps growing as real ones do.
- Blogs' sizes and posts' lengths are log-normal.
- A blog has three topics, of unequal weight; topics' popularity follows Zipf's law too.
- Links go to blogs and to outside sites by a power law, with the target's topic as their anchor text.

The words are invented and spelled in Latin letters, so Korean analysis is not exercised.
"""

import datetime
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from blogspider.model.records import Blog, Link, Post

VOCABULARY = 3_000_000
TOPICS, TOPIC_WORDS = 2000, 40
TOPICAL_SHARE = 0.2  # Of a post's words.
MOST_POSTS = 1000
FIRST_DAY, DAYS = datetime.datetime(2015, 1, 1, tzinfo=datetime.UTC), 3650
_SYLLABLES = [consonant + vowel for consonant in "bdfghjklmnprtvz" for vowel in "aiou"]

Numbers = NDArray[np.int64]


@lru_cache(300_000)
def word(rank: int) -> str:
    """Common words are short. None ends like an English word, so the stemmer keeps them apart."""
    rest, last = divmod(rank, len(_SYLLABLES))
    return (word(rest - 1)[:-1] if rest else "") + _SYLLABLES[last] + "x"


@cache
def _cumulative(size: int) -> NDArray[np.float64]:
    ranks = np.arange(size)
    weights = 1 / (ranks + 2.7) / (1 + ranks / 10_000)
    return np.asarray(np.cumsum(weights) / weights.sum())


def zipf(rng: np.random.Generator, size: int, count: int) -> Numbers:
    """`count` ranks below `size`."""
    return np.searchsorted(_cumulative(size), rng.random(count)).clip(max=size - 1)


@cache
def topic_words() -> Numbers:
    """Each topic's words, its name first. They are of middling frequency."""
    return np.random.default_rng(0).integers(500, 50_000, (TOPICS, TOPIC_WORDS))


def queries() -> list[str]:
    """Topics from the most popular down, and some pairs of words."""
    single = [word(topic_words()[topic, 0]) for topic in range(0, 90, 3)]
    return single + [" ".join(map(word, topic_words()[topic, :2])) for topic in range(1, 30, 3)]


def home(number: int) -> str:
    return f"http://blog{number}.example/"


@dataclass(frozen=True)
class Collection:
    blogs: int
    posts: int
    words: int = 150  # A post's mean length, with no function words.

    @cached_property
    def sizes(self) -> Numbers:
        rng = np.random.default_rng(1)
        weights = rng.lognormal(0, 1.3, self.blogs)
        weights = weights.clip(max=weights.sum() * MOST_POSTS / self.posts)
        return 1 + rng.multinomial(self.posts - self.blogs, weights / weights.sum())

    @cached_property
    def interests(self) -> Numbers:
        return zipf(np.random.default_rng(2), TOPICS, 3 * self.blogs).reshape(-1, 3)

    def news(self, share: float) -> dict[int, int]:
        """New posts by blog, as a refresh finds them: a blog that has posted more gets more."""
        counts = np.random.default_rng(3).multinomial(
            max(1, round(share * self.posts)), self.sizes / self.posts
        )
        return {number: count for number, count in enumerate(counts.tolist()) if count}

    def blog(self, number: int, new_posts: int = 0) -> Blog:
        rng = np.random.default_rng([4, number])
        title, description = (" ".join(map(word, zipf(rng, VOCABULARY, n).tolist())) for n in (3, 10))
        links: dict[str, Link] = {}
        for friend in zipf(rng, self.blogs, rng.poisson(3)).tolist():
            links[home(friend)] = Link(url=home(friend), anchors=[f"blog{friend}"], blogroll=True)
        posts = []
        for position in range(self.sizes[number] + new_posts):
            posts.append(post := self._post(rng, number, position))
            for url, anchor in self._citations(rng):
                links.setdefault(url, Link(url=url, anchors=[anchor])).posts.append(post.url)
        outward = [link for url, link in links.items() if not url.startswith(home(number))]
        return Blog(
            url=home(number), title=title, description=description, language="en", posts=posts, links=outward
        )

    def _post(self, rng: np.random.Generator, number: int, position: int) -> Post:
        topic = topic_words()[self.interests[number, np.searchsorted([0.6, 0.85], rng.random())]]
        length = 10 + int(rng.lognormal(np.log(self.words - 10) - 0.8**2 / 2, 0.8))
        topical = topic[zipf(rng, TOPIC_WORDS, length)]
        ranks = np.where(rng.random(length) < TOPICAL_SHARE, topical, zipf(rng, VOCABULARY, length))
        words = list(map(word, ranks.tolist()))
        return Post(
            url=f"{home(number)}posts/n{number}-{position}",
            title=" ".join([word(topical[0]), *words[:4]]),
            text="\n".join(" ".join(words[start : start + 40]) + "." for start in range(0, length, 40)),
            published=(FIRST_DAY + datetime.timedelta(int(rng.integers(DAYS)))).isoformat(),
            language="en",
            tags=sorted(set(map(word, topical[: rng.integers(5)].tolist()))),
            categories=[word(topic[0])],
        )

    def _citations(self, rng: np.random.Generator) -> list[tuple[str, str]]:
        cited = []
        for target in zipf(rng, self.blogs, rng.poisson(1.5)).tolist():
            if rng.random() < 0.3:
                url = f"{home(target)}posts/n{target}-{rng.integers(self.sizes[target])}"
            else:
                url = f"http://site{target}.example/page/{rng.integers(1000)}"
            cited.append((url, word(topic_words()[self.interests[target, 0], 0])))
        return cited
