"""The search service, as the API and the command line see it."""

from collections.abc import Sequence

from blogspider.errors import BadInput
from blogspider.index.store import Store
from search_ui.search import blogs, browsing, posts, reasons
from search_ui.search.meaning import Meaning, understand
from search_ui.search.results import BlogCard, BlogResults, BlogTopic, PostResults, Search, Topic
from search_ui.search.syntax import parse, read_language


class Searcher:
    """Holds no state of its own, so threads can share one."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def blogs(self, search: Search) -> BlogResults:
        meaning = self._understand(search)
        ranked = blogs.rank(self._store, meaning, search)
        return BlogResults(
            query=meaning.query.text,
            ranker=search.ranker,
            total=ranked.total,
            page=search.page,
            size=search.size,
            also=meaning.also,
            blogs=reasons.explain(self._store, meaning, ranked.blogs),
        )

    def cards(self, search: Search) -> list[BlogCard]:
        """The blogs that `blogs` gives, without the cost of their posts and reasons."""
        ranked = blogs.rank(self._store, self._understand(search), search)
        return [blog.card for blog in ranked.blogs]

    def posts(self, search: Search, *, blog: str | None = None, newest_first: bool = False) -> PostResults:
        """Within one `blog`, named by its key, the query may be empty and the blog hidden."""
        meaning = self._understand(search, for_blogs=False, may_be_empty=blog is not None)
        total, found = posts.find(self._store, meaning, search, blog, newest_first)
        if not total and not self._store.count("posts"):
            blogs.require_ranked(self._store)
        return PostResults(
            query=meaning.query.text,
            total=total,
            page=search.page,
            size=search.size,
            also=meaning.also,
            posts=found,
        )

    def suggest(self, prefix: str, size: int = 8) -> list[Topic]:
        return browsing.suggest(self._store, prefix, size)

    def main_topics(self, language: str | None = None, size: int = 30) -> list[Topic]:
        return browsing.main_topics(self._store, language and read_language(language), size)

    def related(self, q: str, size: int = 8) -> list[Topic]:
        return browsing.related(self._store, self._understand(Search(q)), size)

    def topics_of(self, keys: Sequence[str], size: int = 30) -> dict[str, list[BlogTopic]]:
        return browsing.topics_of(self._store, keys, size)

    def similar(self, key: str, size: int = 6) -> list[BlogCard]:
        return browsing.similar(self._store, key, size)

    def _understand(self, search: Search, *, for_blogs: bool = True, may_be_empty: bool = False) -> Meaning:
        query = parse(search)
        if not query.text and not may_be_empty:
            raise BadInput("The query (q) is empty. Name a topic, such as: travel")
        return understand(self._store, query, expand=search.ranker == "interest", for_blogs=for_blogs)
