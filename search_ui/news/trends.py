"""What a period's posts show together. Each finding needs evidence from several posts, or it is not made."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import msgspec

from blogspider.index.store import Store
from blogspider.model.learned import Learned
from blogspider.model.records import Json, Link
from blogspider.model.urls import site_of
from blogspider.text.analysis import joined
from search_ui.markup import web_address
from search_ui.news.digest import Cited, NamedBlog, Rising
from search_ui.news.period import Period
from search_ui.news.sources import Section, Source
from search_ui.search import post_queries
from search_ui.search.lexicon import Lexicon
from search_ui.search.post_queries import HEADLINE_FIELDS, any_of, one_of, spelled

SHOWN = 5  # Of each kind.
MOST_POSTS = 1000  # The newest of a period are looked at.

NEWCOMER_DAYS = 30  # At least. A blog needs several posts to fit, which few write in a week.
NEWCOMER_POSTS = 2
POSTS_BEFORE = 10  # Of a partly read blog: so many older ones show that it used to write of other things.

CITING_SITES = 2
CITING_POSTS = 2  # A link in more of a blog's posts is part of its signature or its theme.
MOST_TARGETS = 5000

RISING_BLOGS = 3
WELL_NAMED = 0.5  # A prominence. First names and everyday words that get into titles stay below.
RISING_CANDIDATES = 100
EARLIER_POSTS = 30  # Fewer do not show what is usual.
RISING_RATIO = 3
RISING_CHANCE = 0.001  # With 100 candidates, one digest in ten would show one by chance at the very most.


class Headline(msgspec.Struct):
    """What a new post calls itself."""

    url: str
    blog: str
    title_terms: str
    tag_terms: list[str]

    def phrases(self) -> set[str]:
        """Its words and pairs of words."""
        lines = [line.split() for line in (self.title_terms, *self.tag_terms)]
        return {phrase for words in lines for phrase in (*words, *map(" ".join, pairwise(words)))}


def headlines(store: Store, keys: Sequence[str], period: Period) -> list[Headline]:
    body = {"query": period.posts_of(keys), "sort": post_queries.NEWEST_FIRST, "size": MOST_POSTS}
    hits = store.search("posts", body | {"_source": Headline.__struct_fields__})["hits"]["hits"]
    return msgspec.convert([hit["_source"] for hit in hits], list[Headline])


def newcomers(store: Store, section: Section, period: Period) -> list[NamedBlog]:
    """Blogs that wrote on the topic in the period, and never until lately."""
    writers = {blog.key: blog for blog in section.blogs if blog.has_posted(period.start)}
    if not writers or not section.meaning.subjects:
        return []
    keys, lately = list(writers), period._replace(days=max(period.days, NEWCOMER_DAYS))
    on_topic = post_queries.matching(section.meaning.without_limits())
    kinds = {
        "ever": on_topic,
        "lately": {"bool": {"filter": [on_topic, lately.posts_of(keys)]}},
        "new": {"bool": {"filter": [on_topic, period.posts_of(keys)]}},
        "before": lately.earlier_posts_of(keys),
    }
    body = post_queries.by_blog(one_of("blog", keys), len(keys), {"posts": {"filters": {"filters": kinds}}})
    found = set()
    for bucket in store.search("posts", body)["aggregations"]["blogs"]["buckets"]:
        posts = {kind: each["doc_count"] for kind, each in bucket["posts"]["buckets"].items()}
        is_past_known = posts["before"] >= POSTS_BEFORE or not writers[bucket["key"]].partly_read
        if is_past_known and posts["new"] and posts["ever"] == posts["lately"] >= NEWCOMER_POSTS:
            found.add(bucket["key"])
    return [blog.named for key, blog in writers.items() if key in found][:SHOWN]


def cited(store: Store, new: Sequence[Headline], blogs: Mapping[str, Source]) -> list[Cited]:
    """Pages, other than a site's front page, that several sites first linked to in their new posts."""
    urls = {post.url for post in new}
    citing: dict[str, dict[str, Link]] = defaultdict(dict)
    for stored in _shared_links(store, sorted({post.blog for post in new})):
        link = Link(url=stored["url"], anchors=stored["anchors"], posts=stored["posts"])
        if urls.issuperset(link.posts) and web_address(link.url) and stored["target"] != site_of(link.url):
            citing[stored["target"]][stored["blog"]] = link
    sites = {target: len({blogs[key].site for key in links}) for target, links in citing.items()}
    targets = sorted((t for t in citing if sites[t] >= CITING_SITES), key=lambda t: (-sites[t], t))
    titles = _titles(store, {target: list(citing[target].values()) for target in targets})
    return [
        Cited(next(iter(citing[target].values())).url, title, [blogs[key].named for key in citing[target]])
        for target, title in titles.items()
    ][:SHOWN]


def _shared_links(store: Store, keys: Sequence[str]) -> list[Json]:
    if len(keys) < CITING_SITES:
        return []
    own_choice = [{"term": {"followed": True}}, {"range": {"post_count": {"gte": 1, "lte": CITING_POSTS}}}]
    links = {"bool": {"filter": [one_of("blog", keys), *own_choice]}}
    shared = {"terms": {"field": "target", "min_doc_count": CITING_SITES, "size": MOST_TARGETS}}
    reply = store.search("links", {"size": 0, "query": links, "aggs": {"shared": shared}})
    if not (targets := [bucket["key"] for bucket in reply["aggregations"]["shared"]["buckets"]]):
        return []
    query = {"bool": {"filter": [links, one_of("target", targets)]}}
    hits = store.scan("links", query, ["blog", "target", "url", "anchors", "posts"], sort=["blog"])
    return [hit["_source"] for hit in hits]


def _titles(store: Store, links: Mapping[str, Sequence[Link]]) -> dict[str, str]:
    """By target: its own title, or else the longest anchor text. On a blog of the collection only a post
    that searches may show has one, so that nothing blocked or taken down comes back this way."""
    if not links:
        return {}
    sites = sorted({site_of(some[0].url) for some in links.values()})
    hits = store.scan("blogs", one_of("site", sites), ["key", "site", "post_count", "hidden"])
    known = [hit["_source"] for hit in hits]
    ours = {blog["site"] for blog in known if blog.get("post_count") or blog.get("hidden")}
    hidden = {blog["key"] for blog in known if blog.get("hidden")}
    named = any_of([one_of("key", list(links)), one_of("aliases", list(links))])
    hits = store.scan("posts", named, ["blog", "key", "aliases", "title", "injected"])
    own = {
        key: post["title"]
        for post in (hit["_source"] for hit in hits)
        if post["blog"] not in hidden and not post.get("injected")
        for key in (post["key"], *post["aliases"])
    }
    return {
        target: own.get(target)
        or max((text for link in some for text in link.anchors), key=len, default=target)
        for target, some in links.items()
        if target in own or site_of(some[0].url) not in ours
    }


def rising(
    store: Store, new: Sequence[Headline], keys: Sequence[str], period: Period, asked: set[str]
) -> list[Rising]:
    """`keys` are all of the digest's blogs, and `asked` the terms of its own topics."""
    naming = Counter(phrase for phrase, _ in {(each, post.blog) for post in new for each in post.phrases()})
    common = [p for p, blogs in naming.items() if blogs >= RISING_BLOGS and not asked.issuperset(p.split())]
    topics = _well_named(store, sorted(common, key=lambda phrase: (-naming[phrase], phrase)))
    if not topics:
        return []
    named = {"filters": {"filters": {phrase: spelled(phrase, HEADLINE_FIELDS) for phrase in topics}}}
    body = {"size": 0, "track_total_hits": True, "query": period.earlier_posts_of(keys)}
    reply = store.search("posts", body | {"aggs": {"named": named}})
    if (earlier := reply["hits"]["total"]["value"]) < EARLIER_POSTS:
        return []
    chances = {
        phrase: chance_of(naming[phrase], usual)
        for phrase, before in reply["aggregations"]["named"]["buckets"].items()
        if naming[phrase] >= RISING_RATIO * (usual := len(new) * (before["doc_count"] + 1) / earlier)
    }
    risen: list[str] = []
    for phrase in sorted(chances, key=lambda phrase: (chances[phrase], -len(phrase), phrase)):
        if chances[phrase] <= RISING_CHANCE and set(phrase.split()).isdisjoint(" ".join(risen).split()):
            risen.append(phrase)
    return [Rising(topics[phrase].label, naming[phrase]) for phrase in risen[:SHOWN]]


def chance_of(count: int, usual: float) -> float:
    """Of `count` or more events where `usual` are expected, by Poisson's law. It is a close upper bound,
    for counts above the usual."""
    exactly = math.exp(count * math.log(usual) - usual - math.lgamma(count + 1))
    return exactly / (1 - usual / (count + 1))


def _well_named(store: Store, phrases: Sequence[str]) -> dict[str, Learned]:
    lexicon, terms = Lexicon(store), {phrase: joined(phrase.split()) for phrase in phrases}
    lexicon.fetch(terms.values())
    topics = [(phrase, lexicon.get(term)) for phrase, term in terms.items()]
    return dict(
        [(p, topic) for p, topic in topics if topic and topic.prominence >= WELL_NAMED][:RISING_CANDIDATES]
    )
