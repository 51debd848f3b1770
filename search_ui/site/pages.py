"""The site's files. Links between them are relative, so it works in any folder of any host."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.resources import files
from urllib.parse import quote

import jinja2
import msgspec

from blogspider.index.bulk import doc_id
from blogspider.index.store import Store
from search_ui.atom import atom
from search_ui.directory import listing
from search_ui.directory.records import Directory, Topic, slug
from search_ui.markup import web_address
from search_ui.opml import opml
from search_ui.publisher import Publisher
from search_ui.search import Searcher

File = tuple[str, bytes]

POSTS_A_BLOG = 5
BLOGS_A_PAGE = 500
MOST_ADDRESSES = 50_000  # That a sitemap may hold.
STYLES = ("base", "frame", "results", "graphs", "browse")
_PACKAGE = files("search_ui")


class Site:
    def __init__(
        self,
        store: Store,
        directory: Directory,
        feeds: Mapping[str, str | None],
        publisher: Publisher,
        language: str,
    ) -> None:
        """`feeds` has the key of each blog that may be published, with its feed if that may be too."""
        self._store, self._publisher = store, publisher
        self.blogs = listing.read_blogs(store, sorted(feeds), directory.names)
        for blog in self.blogs.values():
            blog.feed_url = feeds[blog.key]
        self.directory = directory.keeping(self.blogs)
        self._pages: list[str] = []
        self._topics_of: dict[str, list[Topic]] = defaultdict(list)
        for topic in self.directory.topics():
            for placed in topic.blogs:
                self._topics_of[placed.key].append(topic)

        texts = json.loads((_PACKAGE / "static/js/text/browse.json").read_bytes())[language]
        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader("search_ui.site"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.tests["web_address"] = web_address
        self._templates.globals.update(
            t=texts,
            count=lambda name, n: texts[name][n != 1].format(n=f"{n:,}"),
            blog_page=blog_page,
            all_blogs_page=_all_blogs_page,
            language=language,
            site=publisher,
            styles=STYLES,
        )

    def files(self) -> Iterator[File]:
        yield self._front_page()
        yield from self._topics()
        yield from self._all_blogs()
        yield from self._blogs()
        yield "static/entries.js", self._entries()
        yield "sitemap.xml", self._render("sitemap.xml", pages=self._pages[:MOST_ADDRESSES])
        yield ".nojekyll", b""  # GitHub Pages then serves the files as they are.
        shared = ["static/icon.svg", *(f"static/css/{name}.css" for name in STYLES), "site/find.js"]
        yield from ((f"static/{(_PACKAGE / path).name}", (_PACKAGE / path).read_bytes()) for path in shared)

    def _front_page(self) -> File:
        keys = {blog.url: key for key, blog in self.blogs.items()}
        new = [
            (post, keys[post.blog_url]) for post in listing.whats_new(self._store) if post.blog_url in keys
        ]
        return self._page("index.html", "index.html", directory=self.directory, new=new)

    def _topics(self) -> Iterator[File]:
        searcher, publisher, base = Searcher(self._store), self._publisher, self._publisher.url
        for group in self.directory.groups:
            for topic in group.topics:
                path, title = f"topics/{topic.slug}", f"{self._publisher.name}: {topic.name}"
                blogs = [self.blogs[placed.key] for placed in topic.blogs]
                yield self._page(f"{path}.html", "topic.html", group=group, topic=topic, blogs=blogs)
                yield f"{path}.opml", opml(title, map(msgspec.structs.asdict, blogs), publisher=publisher)
                link = base + quote(path) if base else quote(topic.slug)
                name = None if base else uuid.uuid5(uuid.NAMESPACE_URL, f"{self._publisher.name}/{path}").urn
                posts = listing.topic_feed(self._store, searcher, topic)
                yield (
                    f"{path}.xml",
                    atom(title, f"{link}.xml", f"{link}.html", posts, feed_id=name, publisher=publisher),
                )

    def _all_blogs(self) -> Iterator[File]:
        blogs = sorted(self.blogs.values(), key=lambda blog: blog.title.casefold())
        pages = [blogs[start : start + BLOGS_A_PAGE] for start in range(0, len(blogs) or 1, BLOGS_A_PAGE)]
        for number, page in enumerate(pages):
            yield self._page(_all_blogs_page(number), "all.html", blogs=page, pages=pages, total=len(blogs))

    def _blogs(self) -> Iterator[File]:
        for key, posts in listing.newest_posts(self._store, self.blogs, POSTS_A_BLOG):
            topics = self._topics_of[key]
            yield self._page(blog_page(key), "blog.html", blog=self.blogs[key], posts=posts, topics=topics)

    def _entries(self) -> bytes:
        """What find.js searches. As a script, it also loads where the site is opened from a disk."""
        leading = set(self.directory.leading_blogs())
        topics = sorted(self.directory.topics(), key=lambda topic: -len(topic.blogs))
        entries = {
            "topics": [(t.name, f"topics/{t.slug}.html", " ".join(t.also), len(t.blogs)) for t in topics],
            "blogs": [
                (blog.title, blog_page(key), " ".join([key, *blog.writes_about]))
                for key, blog in self.blogs.items()
            ],
            "leading": [place for place, key in enumerate(self.blogs) if key in leading],
        }
        return b"globalThis.entries = %s;\n" % msgspec.json.encode(entries)

    def _page(self, path: str, template: str, **values: object) -> File:
        self._pages.append(path)
        return path, self._render(template, path=path, root="../" * path.count("/"), **values)

    def _render(self, template: str, **values: object) -> bytes:
        return self._templates.get_template(template).render(values).encode(errors="replace")


def blog_page(key: str) -> str:
    """The digest keeps apart keys that differ only in marks or in case."""
    return f"blogs/{slug(key)}-{doc_id(key)[:8]}.html"


def _all_blogs_page(number: int) -> str:
    return f"blogs/{number + 1 if number else 'index'}.html"
