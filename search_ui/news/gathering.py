"""From topics, or a list of blogs, to a digest."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import asdict

from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.model import clock
from blogspider.text.analysis import terms
from search_ui.news import nearest, trends
from search_ui.news.digest import MAX_DAYS, MAX_POSTS, MAX_TOPICS, Digest, TopicNews
from search_ui.news.period import Period
from search_ui.news.sources import Section, Source, feeds_of, grouped, read_sources
from search_ui.opml import opml
from search_ui.publisher import Publisher
from search_ui.search import Search, Searcher
from search_ui.search.blogs import progress_or_ranked
from search_ui.search.syntax import AS_TYPED

GROUPING_TOPICS = 20


def gather(
    store: Store, topics: Sequence[Search], days: int, size: int, followed: Collection[str] | None = None
) -> Digest:
    """The new posts of the blogs that fit each topic, or with no topics of all blogs, under their own.

    `followed` are the keys of the only blogs to draw on.
    """
    _check(topics, days, size)
    searcher, period = Searcher(store), Period(days, clock.now())
    sections = _by_fit(store, searcher, topics, followed)
    if topics:
        blogs = {blog.key: blog for section in sections for blog in section.blogs}
    else:
        blogs = read_sources(store, None if followed is None else list(followed))
    if not blogs:
        progress_or_ranked(store)
    new = trends.headlines(store, list(blogs), period)
    asked = {term for section in sections for term in section.meaning.terms()}
    sections = sections or _by_own_topic(searcher, blogs, new, period)
    offers = [nearest.offer(store, section, period, size) for section in sections]
    posts = nearest.chosen([post for offer in offers for post in offer.posts], size)
    return Digest(
        days=days,
        feeds=feeds_of(list(blogs.values()), period.now),
        topics=[
            TopicNews(
                topic=section.topic,
                read_as=section.meaning.reading.topic if section.meaning.reworded else None,
                blogs=len(section.blogs),
                new_posts=offer.total,
                newcomers=trends.newcomers(store, section, period) if topics else [],
            )
            for section, offer in zip(sections, offers, strict=True)
        ],
        posts=[post for section in sections for post in posts if post.topic == section.topic],
        cited=trends.cited(store, new, blogs),
        rising=trends.rising(store, new, list(blogs), period, asked),
    )


def subscriptions(searcher: Searcher, topics: Sequence[Search], publisher: Publisher) -> bytes:
    """OPML of the blogs that a digest draws on, with a folder for each topic.

    A feed reader subscribes once, so a blog is only in the first folder for which it has its best fit.
    """
    fitting = {search.q.strip(): searcher.fits(search)[1] for search in topics}
    offers = [(topic, blog) for topic, blogs in fitting.items() for blog in blogs]
    homes: dict[str, str] = {}
    for topic, blog in sorted(offers, key=lambda offer: offer[1].fit != "main"):
        homes.setdefault(blog.key, topic)
    folders = {t: [asdict(blog) for blog in blogs if homes[blog.key] == t] for t, blogs in fitting.items()}
    return opml(f"{publisher.name}: {', '.join(fitting)}", folders=folders, publisher=publisher)


def _by_fit(
    store: Store, searcher: Searcher, topics: Sequence[Search], followed: Collection[str] | None
) -> list[Section]:
    sections = {}
    for search in topics:
        meaning, fitting = searcher.fits(search)
        keys = [blog.key for blog in fitting if followed is None or blog.key in followed]
        shown = read_sources(store, keys)
        topic = meaning.query.text
        sections[topic] = Section(topic, meaning, [shown[key] for key in keys if key in shown])
    return list(sections.values())


def _by_own_topic(
    searcher: Searcher, blogs: Mapping[str, Source], new: Sequence[trends.Headline], period: Period
) -> list[Section]:
    """A blog goes under one of its main topics that its new posts name, since it may have moved on."""
    named: dict[str, set[str]] = defaultdict(set)
    for post in new:
        named[post.blog] |= post.phrases()
    topics = searcher.topics_of(sorted(named), GROUPING_TOPICS)
    current = {
        key: [topic for topic in topics.get(key, ()) if terms(topic.label) in named[key]]
        for key, blog in blogs.items()
        if key in named or blog.has_posted(period.start)
    }
    return [
        Section(label, searcher.read(Search(f"{label or ''} {AS_TYPED}")), [blogs[key] for key in keys])
        for label, keys in grouped(current).items()
    ]


def _check(topics: Sequence[Search], days: int, size: int) -> None:
    if len(topics) > MAX_TOPICS:
        raise BadInput(f"A digest takes up to {MAX_TOPICS} topics, and these are {len(topics):,}.")
    if not 1 <= days <= MAX_DAYS:
        raise BadInput(f"days must be from 1 to {MAX_DAYS}.")
    if not 1 <= size <= MAX_POSTS:
        raise BadInput(f"size must be from 1 to {MAX_POSTS}.")
