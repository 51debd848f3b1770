"""The search service, as the API and the command line see it."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from blogspider.config import Encoding
from blogspider.errors import BadInput
from blogspider.index.store import Store
from blogspider.model.records import Json
from blogspider.model.vectors import Vector
from search_ui.search import blogs, browsing, counts, posts, reasons, recommendations, vectors
from search_ui.search.blogs import Judged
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
from search_ui.search.understanding import broader, terms_to_fetch, understand

NEAR_TOPICS = 5
NO_LIMITS = Search("")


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
        judged = blogs.with_near_posts(self._store, self._judged(search, lexicon))
        meaning, ranked = judged.meaning, blogs.rank(self._store, judged, search)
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
        if ranked.fits and meaning.sense and meaning.sense.other:
            results.senses = [f"{meaning.reading.topic} {meaning.sense.other}"]
        if not ranked.fits:
            results.progress = blogs.progress_or_ranked(self._store)
            results.near = self._near(meaning, lexicon)
        if search.explain:
            explained = explanations(self._store, meaning, search.ranker, ranked)
            for hit in results.blogs:
                hit.explanation = explained[hit.key]
        return results

    def cards(self, search: Search, *, whole: bool = False) -> list[FoundBlog]:
        """The blogs that `blogs` gives, without the cost of posts and reasons. `whole` joins all pages."""
        judged = self._judged(search, depth=MAX_DEPTH * whole)
        if judged.meaning.is_conditional:
            judged = blogs.with_near_posts(self._store, judged)
        if not (found := self._cards(replace(search, page=1, size=MAX_DEPTH) if whole else search, judged)):
            blogs.progress_or_ranked(self._store)
        return found

    def fitting(self, topics: Sequence[str], language: str | None = None) -> list[FoundBlog]:
        """The blogs that fit any of the topics themselves, the best first. Up to 1,000 a topic."""
        found = []
        for topic in topics:
            judged = self._judged(Search(topic, language=language), may_broaden=False)
            found += self._cards(Search(topic, size=MAX_DEPTH, mentions=False), judged)
        best = {blog.key: blog for blog in sorted(found, key=lambda blog: blog.score)}
        return sorted(best.values(), key=lambda blog: (-blog.score, blog.key))

    def fits(self, search: Search) -> tuple[Meaning, list[FoundBlog]]:
        """The blogs that fit the topic itself, whatever its limits on posts, and how it was read."""
        judged = self._judged(search, may_broaden=False)
        return judged.meaning, [
            FoundBlog(**asdict(each.hit.found.card), fit=each.fit) for each in judged.fits
        ]

    def judge(self, topics: Sequence[str]) -> list[Judged]:
        """The fits of many topics, in a few round trips. No other reading is tried for one that has none."""
        lexicon = Lexicon(self._store)
        lexicon.fetch(terms_to_fetch(topics))
        return blogs.judge(self._store, [self._read(Search(topic), lexicon) for topic in topics])

    def query_vector(self, search: Search) -> Vector:
        """The sense that its blogs are ranked by. Its cosine with any other vector is their nearness."""
        sense = self._judged(search).meaning.sense
        return sense.vector if sense else []

    def blog_vectors(self, keys: Sequence[str]) -> dict[str, Vector]:
        return vectors.of_blogs(self._store, keys)

    def text_vectors(self, texts: Sequence[str]) -> list[Vector]:
        return vectors.of_texts(self._store, texts)

    def posts(self, search: Search, *, blog: str | None = None, newest_first: bool = False) -> PostResults:
        """Within one `blog`, named by its key, the query may be empty and the blog hidden."""
        meaning = self.read(search, may_be_empty=blog is not None)
        if blog and meaning.subjects:  # So that these are the posts that its reason counts.
            meaning = blogs.with_near_posts(self._store, self._judged(search)).meaning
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
        return posts.feed(self._store, *self._sources(search), search)

    def post_query(self, search: Search) -> Json:
        """For the `posts` index: all that `posts` finds, past the end of its pages too."""
        return posts.visible(self._store, self.read(search))

    def suggest(self, prefix: str, size: int = 8, limits: Search = NO_LIMITS) -> list[Topic]:
        """Under `limits`, only topics that some blog fits."""
        language = limits.language and read_language(limits.language)
        topics = self._counted(browsing.suggest(self._store, prefix, language, size), limits)
        return [t for t in topics if t.blogs] + [t for t in topics if not t.blogs and limits == NO_LIMITS]

    def main_topics(self, language: str | None = None, size: int = 30) -> list[Topic]:
        offered = browsing.main_topics(self._store, language and read_language(language), size)
        topics = self._counted(offered, Search("", language=language))
        return [topic for topic in topics if topic.blogs] or topics

    def related(self, q: str, size: int = 8) -> list[Topic]:
        return self._counted(browsing.related(self._store, self.read(Search(q)), size), NO_LIMITS)

    def with_blogs(self, labels: Sequence[str], limits: Search) -> list[str]:
        """Those of the topics that some blog fits, within the limits."""
        return [t.label for t in self._counted([Topic(each, 0, 0) for each in labels], limits) if t.blogs]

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
        without: Sequence[str] = (),
    ) -> recommendations.Recommendations:
        """`sites` gives a feed's blog, where a subscription list names it. `without` are blog keys."""
        language = language and read_language(language)
        return recommendations.recommend(self._store, addresses, sites or {}, size, language, without)

    def _read(self, search: Search, lexicon: Lexicon, *, translating: bool = False) -> Meaning:
        query = parse(search)
        if query.likes:
            query.likeness = read_likeness(self._store, query.likes)
        query.as_typed |= search.ranker != "interest"
        other_words = None if query.as_typed else OtherWords(lexicon, self._model, translating=translating)
        return understand(query, lexicon, other_words)

    def _judged(
        self, search: Search, lexicon: Lexicon | None = None, *, depth: int = 0, may_broaden: bool = True
    ) -> Judged:
        """The first reading of the query that some blog fits, or else the first."""
        lexicon = lexicon or Lexicon(self._store)
        depth = max(depth, search.page * search.size) if search.mentions else 0
        (first,) = blogs.judge(self._store, [self._read(_with_query(search), lexicon)], depth)
        if first.fits or first.meaning.query.as_typed:
            return first
        others = self._other_readings(search, first.meaning, lexicon, may_broaden)
        return next(
            (each for m in others for each in blogs.judge(self._store, [m], depth) if each.fits), first
        )

    def _other_readings(
        self, search: Search, first: Meaning, lexicon: Lexicon, broaden: bool
    ) -> Iterator[Meaning]:
        translated = self._read(search, lexicon, translating=True)
        if translated.terms() - first.terms():
            yield translated
        yield from broader(first, lexicon, OtherWords(lexicon, self._model)) if broaden else ()

    def _sources(self, search: Search) -> tuple[Meaning, list[str]]:
        """The keys of all the blogs in the results, and what makes a post of theirs match."""
        judged = blogs.with_near_posts(self._store, self._judged(search, depth=MAX_DEPTH))
        if not (found := self._cards(replace(search, page=1, size=MAX_DEPTH), judged)):
            blogs.progress_or_ranked(self._store)
        return judged.meaning, [blog.key for blog in found]

    def _cards(self, search: Search, judged: Judged) -> list[FoundBlog]:
        ranked = blogs.rank(self._store, judged, search)
        return [FoundBlog(**asdict(blog.card), fit=ranked.fit[blog.card.key]) for blog in ranked.blogs]

    def _counted(
        self, topics: Sequence[Topic], limits: Search, lexicon: Lexicon | None = None
    ) -> list[Topic]:
        """With the number of blogs that a search for each one opens, within those limits."""
        state = (counts.ranking_state(self._store), self._model, limits)
        known = counts.remembered(state, (topic.label for topic in topics))
        labels, lexicon = [t.label for t in topics if t.label not in known], lexicon or Lexicon(self._store)
        lexicon.fetch(terms_to_fetch(labels))
        judged = blogs.judge(self._store, [self._read(replace(limits, q=label), lexicon) for label in labels])
        if limits.since or limits.until:
            judged = [blogs.with_near_posts(self._store, each) for each in judged]
        for label, each in zip(labels, judged, strict=True):
            known[label] = blogs.rank(self._store, each, replace(limits, size=1)).fits
            counts.remember(state, label, known[label])
        return [Topic(topic.label, known[topic.label], topic.posts) for topic in topics]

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
