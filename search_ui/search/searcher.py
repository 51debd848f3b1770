"""The search service, as the API and the command line see it."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from blogspider.config import Encoding
from blogspider.errors import BadInput
from blogspider.index.store import Store
from search_ui.search import blogs, browsing, posts, reasons, recommendations
from search_ui.search.explanations import explanations
from search_ui.search.lexicon import Lexicon
from search_ui.search.likeness import read_likeness
from search_ui.search.meaning import Meaning
from search_ui.search.other_words import OtherWords
from search_ui.search.results import (
    MAX_DEPTH,
    BlogCard,
    BlogResults,
    BlogTopic,
    FoundBlog,
    FoundPost,
    PostResults,
    Search,
    Topic,
)
from search_ui.search.syntax import parse, read_language
from search_ui.search.understanding import terms_to_fetch, understand

NEAR_TOPICS = 5


class Searcher:
    """Holds no state of its own, so threads can share one."""

    def __init__(self, store: Store, encoding: Encoding | None = None) -> None:
        self._store = store
        self._model = (encoding or Encoding.from_env()).model

    def read(self, search: Search, *, may_be_empty: bool = False) -> Meaning:
        """The one place where a query is read, so that it means the same for blogs, posts and feeds."""
        return self._read(search if may_be_empty else _with_query(search), Lexicon(self._store))

    def blogs(self, search: Search) -> BlogResults:
        lexicon = Lexicon(self._store)
        meaning = self._read(_with_query(search), lexicon)
        ranked = blogs.rank(self._store, meaning, search)
        results = BlogResults(
            query=meaning.query.text,
            reading=meaning.reading,
            ranker=search.ranker,
            total=ranked.total,
            fits=ranked.fits,
            page=search.page,
            size=search.size,
            also=meaning.also,
            blogs=reasons.with_reasons(self._store, meaning, ranked, search.ranker),
        )
        if not ranked.fits:
            results.progress = blogs.progress_or_ranked(self._store)
            results.near = self._near(meaning, lexicon)
        if search.explain:
            explained = explanations(self._store, meaning, search.ranker, ranked)
            for hit in results.blogs:
                hit.explanation = explained[hit.key]
        return results

    def cards(self, search: Search, meaning: Meaning | None = None) -> list[FoundBlog]:
        """The blogs that `blogs` gives, without the cost of their posts and reasons."""
        found = self._cards(search, meaning or self.read(search))
        if not found:
            blogs.progress_or_ranked(self._store)
        return found

    def fitting(self, topics: Sequence[str], language: str | None = None) -> list[FoundBlog]:
        """The blogs that fit any of the topics, the best first. Up to 1,000 a topic."""
        found = []
        for topic in topics:
            meaning = self.read(Search(topic, language=language))
            found += self._cards(Search(topic, size=MAX_DEPTH, mentions=False), meaning)
        best = {blog.key: blog for blog in sorted(found, key=lambda blog: blog.score)}
        return sorted(best.values(), key=lambda blog: (-blog.score, blog.key))

    def posts(self, search: Search, *, blog: str | None = None, newest_first: bool = False) -> PostResults:
        """Within one `blog`, named by its key, the query may be empty and the blog hidden."""
        meaning = self.read(search, may_be_empty=blog is not None)
        total, found = posts.find(self._store, meaning, search, [blog] if blog else None, newest_first)
        is_empty = not total and not self._store.count("posts")
        return PostResults(
            query=meaning.query.text,
            reading=meaning.reading,
            total=total,
            page=search.page,
            size=search.size,
            also=meaning.also,
            posts=found,
            progress=blogs.progress_or_ranked(self._store) if is_empty else None,
        )

    def writers(self, search: Search) -> list[str]:
        """The keys of the blogs that `posts` draws on."""
        return posts.writers(self._store, self.read(search), search)

    def feed(self, search: Search) -> list[FoundPost]:
        """The newest matching posts of the blogs in the results."""
        meaning = self.read(search)
        return posts.find(self._store, meaning, search, self._listed(search, meaning), newest_first=True)[1]

    def news(self, search: Search, days: int) -> list[FoundPost]:
        """What the blogs that fit have lately written on the topic."""
        meaning = self.read(search)
        fitting = self._listed(replace(search, mentions=False), meaning)
        return posts.recent(self._store, meaning, fitting, days, search.size)

    def _listed(self, search: Search, meaning: Meaning) -> list[str]:
        return [blog.key for blog in self.cards(replace(search, page=1, size=MAX_DEPTH), meaning)]

    def suggest(self, prefix: str, size: int = 8) -> list[Topic]:
        topics = self._counted(browsing.suggest(self._store, prefix, size), Search(""))
        return sorted(topics, key=lambda topic: not topic.blogs)

    def main_topics(self, language: str | None = None, size: int = 30) -> list[Topic]:
        offered = browsing.main_topics(self._store, language and read_language(language), size)
        topics = self._counted(offered, Search("", language=language))
        return [topic for topic in topics if topic.blogs] or topics

    def related(self, q: str, size: int = 8) -> list[Topic]:
        return self._counted(browsing.related(self._store, self.read(Search(q)), size), Search(""))

    def topics_of(self, keys: Sequence[str], size: int = 30) -> dict[str, list[BlogTopic]]:
        return browsing.topics_of(self._store, keys, size)

    def similar(self, key: str, size: int = 6) -> list[BlogCard]:
        return recommendations.similar(self._store, key, size)

    def recommend(
        self,
        addresses: Sequence[str],
        *,
        sites: Mapping[str, str] | None = None,
        size: int = 20,
        language: str | None = None,
    ) -> recommendations.Recommendations:
        """`sites` gives a feed's blog, where a subscription list names it."""
        language = language and read_language(language)
        return recommendations.recommend(self._store, addresses, sites or {}, size, language)

    def _read(self, search: Search, lexicon: Lexicon) -> Meaning:
        query = parse(search)
        if query.likes:
            query.likeness = read_likeness(self._store, query.likes)
        as_typed = query.as_typed or search.ranker != "interest"
        return understand(query, lexicon, None if as_typed else OtherWords(lexicon, self._model))

    def _cards(self, search: Search, meaning: Meaning) -> list[FoundBlog]:
        ranked = blogs.rank(self._store, meaning, search)
        return [FoundBlog(**asdict(blog.card), fit=ranked.fit[blog.card.key]) for blog in ranked.blogs]

    def _counted(
        self, topics: Sequence[Topic], limits: Search, lexicon: Lexicon | None = None
    ) -> list[Topic]:
        """With the number of blogs that a search for each one opens, within those limits."""
        lexicon = lexicon or Lexicon(self._store)
        lexicon.fetch(terms_to_fetch(topic.label for topic in topics))
        meanings = [self._read(replace(limits, q=topic.label), lexicon) for topic in topics]
        counts = blogs.count_fits(self._store, meanings)
        return [Topic(topic.label, count, topic.posts) for topic, count in zip(topics, counts, strict=True)]

    def _near(self, meaning: Meaning, lexicon: Lexicon) -> list[Topic]:
        """Topics that some blog fits: the query's words and those close in meaning, or else related ones."""
        query, other_words = meaning.query, OtherWords(lexicon, self._model)
        learned = [
            topic
            for subject in meaning.subjects
            for topic in (
                *(word.learned for word in subject.words if word.learned and len(subject.words) > 1),
                *other_words.near(subject, query.language, NEAR_TOPICS + 1),
            )
        ]
        topics = [Topic(topic.label, topic.blogs, topic.posts) for topic in learned]
        topics = topics or browsing.related(self._store, meaning, NEAR_TOPICS)
        distinct = list({topic.label: topic for topic in topics}.values())
        limits = Search(
            "", language=query.language, since=query.since, until=query.until, active=query.active
        )
        return [topic for topic in self._counted(distinct, limits, lexicon) if topic.blogs][:NEAR_TOPICS]


def _with_query(search: Search) -> Search:
    if not search.q.strip():
        raise BadInput("The query (q) is empty. Name a topic, such as: travel")
    return search
