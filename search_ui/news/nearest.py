"""The new posts that a digest lists: those nearest to their topics, and few from any one blog."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict, replace

from blogspider.index.store import Store
from blogspider.model.clock import parse_iso
from blogspider.model.records import Json
from blogspider.model.vectors import cosine
from search_ui.news.digest import NewPost
from search_ui.news.period import Period
from search_ui.news.sources import Section
from search_ui.search import post_queries, posts, vectors
from search_ui.search.blog_queries import constant
from search_ui.search.meaning import Meaning

POSTS_A_BLOG = 2
# Of the places, and of a blog's places: so many times as many candidates have their meaning compared.
CHOICE = 2
RELATED_BOOST = 0.001  # BM25 seldom passes 100.


class Offer(NamedTuple):
    total: int
    posts: list[NewPost]


def offer(store: Store, section: Section, period: Period, size: int) -> Offer:
    """The words choose the candidates, and their meaning then orders those that match alike."""
    meaning = section.meaning
    total, hits = _candidates(store, meaning, section.keys, period, size)
    found = posts.with_blogs(store, meaning, hits)
    sense = meaning.sense.vector if meaning.sense else meaning.vector()
    texts = [" ".join([post.title, *post.tags]) if sense else "" for post in found]
    nearness = (cosine(own, sense) for own in vectors.of_texts(store, texts))
    scored = (
        replace(post, score=_score(post.score, near)) for post, near in zip(found, nearness, strict=True)
    )
    return Offer(total, [NewPost(**asdict(post), topic=section.topic) for post in scored])


def _score(by_words: float, nearness: float) -> float:
    """Neither the meaning nor the related terms add up to a point."""
    points, related = divmod(by_words, 1)
    return round(points + 0.9 * max(0, nearness) + min(related, 0.09), 3)


def chosen(offered: Sequence[NewPost], size: int) -> list[NewPost]:
    """The nearest first. Each post is listed once, and every blog has one place before any has a second."""
    ordered = sorted(offered, key=lambda post: (-post.score, -parse_iso(post.published or "").timestamp()))
    taken: dict[str, NewPost] = {}
    by_blog: Counter[str] = Counter()
    by_topic: Counter[str | None] = Counter()
    for places in range(1, POSTS_A_BLOG + 1):
        for post in ordered:
            if post.url not in taken and by_blog[post.blog_url] < places and by_topic[post.topic] < size:
                taken[post.url] = post
                by_blog[post.blog_url] += 1
                by_topic[post.topic] += 1
    return [post for post in ordered if taken.get(post.url) is post]


def _candidates(
    store: Store, meaning: Meaning, keys: Sequence[str], period: Period, size: int
) -> tuple[int, list[Json]]:
    def new_in(blogs: Sequence[str]) -> Json:
        limits = [period.posts_of(blogs), *post_queries.in_period(meaning.query)]
        unwanted = list(map(post_queries.mention, meaning.without))
        return {"bool": {"should": _by_words(meaning), "filter": limits, "must_not": unwanted}}

    by_best_post = {"collapse": {"field": "blog"}, "sort": post_queries.BEST_FIRST, "_source": False}
    body = {"query": new_in(keys), "size": CHOICE * size, "track_total_hits": True}
    leading = store.search("posts", body | by_best_post)["hits"]
    if not (blogs := [hit["fields"]["blog"][0] for hit in leading["hits"]]):
        return 0, []
    # Where there are blogs enough for every place, none gets a second.
    depth = CHOICE * (POSTS_A_BLOG if len(blogs) < CHOICE * size else 1)
    best = {"top_hits": {"size": depth, "sort": post_queries.BEST_FIRST, "_source": posts.FIELDS}}
    reply = store.search("posts", post_queries.by_blog(new_in(blogs), len(blogs), {"best": best}))
    hits = (hit for blog in reply["aggregations"]["blogs"]["buckets"] for hit in blog["best"]["hits"]["hits"])
    return leading["total"]["value"], [hit | {"_score": hit["sort"][0]} for hit in hits]


def _by_words(meaning: Meaning) -> list[Json]:
    """A point for having the topic at all, one for having it in the title or a tag, and a little for
    the terms that go with it."""
    fields = (post_queries.ALL_FIELDS, post_queries.HEADLINE_FIELDS)
    related = {"bool": {"must": post_queries.about_any(meaning.related), "boost": RELATED_BOOST}}
    return [related, *(constant(post_queries.mentioning_in(meaning, some), 1) for some in fields)]
