"""The search service, as the API and the command line see it."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from blogspider.errors import BadInput
from blogspider.index.store import Store
from search_ui.search import blogs, browsing, posts, reasons, recommendations
from search_ui.search.fit import fit_of
from search_ui.search.likeness import read_likeness
from search_ui.search.meaning import Meaning, understand
from search_ui.search.results import (
    MAX_DEPTH,
    MAX_SIZE,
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


class Searcher:
    """Holds no state of its own, so threads can share one."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, search: Search, *, may_be_empty: bool = False) -> Meaning:
        """The one place where a query is read, so that it means the same for blogs, posts and feeds."""
        query = parse(search)
        if not query.text and not may_be_empty:
            raise BadInput("The query (q) is empty. Name a topic, such as: travel")
        if query.likes:
            query.likeness = read_likeness(self._store, query.likes)
        return understand(self._store, query, expand=search.ranker == "interest")

    def blogs(self, search: Search) -> BlogResults:
        meaning = self.read(search)
        ranked = blogs.rank(self._store, meaning, search)
        hits = reasons.explain(self._store, meaning, ranked.blogs)
        return BlogResults(
            query=meaning.query.text,
            reading=meaning.reading,
            ranker=search.ranker,
            total=ranked.total,
            fits=sum(hit.fit != "mention" for hit in hits),
            page=search.page,
            size=search.size,
            also=meaning.also,
            blogs=hits,
        )

    def cards(self, search: Search, meaning: Meaning | None = None) -> list[FoundBlog]:
        """The blogs that `blogs` gives, without the cost of their posts and reasons."""
        ranked = blogs.rank(self._store, meaning or self.read(search), search)
        found = [FoundBlog(**asdict(blog.card), fit=fit_of(blog.card.score)) for blog in ranked.blogs]
        return [blog for blog in found if search.mentions or blog.fit != "mention"]

    def fitting(self, topics: Sequence[str], language: str | None = None) -> list[FoundBlog]:
        """The blogs that fit any of the topics, the best first. Up to 1,000 a topic."""
        found = [
            blog
            for topic in topics
            for page in range(1, MAX_DEPTH // MAX_SIZE + 1)
            for blog in self.cards(Search(topic, page=page, size=MAX_SIZE, language=language, mentions=False))
        ]
        best = {blog.key: blog for blog in sorted(found, key=lambda blog: blog.score)}
        return sorted(best.values(), key=lambda blog: (-blog.score, blog.key))

    def posts(self, search: Search, *, blog: str | None = None, newest_first: bool = False) -> PostResults:
        """Within one `blog`, named by its key, the query may be empty and the blog hidden."""
        meaning = self.read(search, may_be_empty=blog is not None)
        total, found = posts.find(self._store, meaning, search, [blog] if blog else None, newest_first)
        if not total and not self._store.count("posts"):
            blogs.require_ranked(self._store)
        return PostResults(
            query=meaning.query.text,
            reading=meaning.reading,
            total=total,
            page=search.page,
            size=search.size,
            also=meaning.also,
            posts=found,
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
        return browsing.suggest(self._store, prefix, size)

    def main_topics(self, language: str | None = None, size: int = 30) -> list[Topic]:
        return browsing.main_topics(self._store, language and read_language(language), size)

    def related(self, q: str, size: int = 8) -> list[Topic]:
        return browsing.related(self._store, self.read(Search(q)), size)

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
