"""Made-up blogs, and their way into the indices."""

import random
from datetime import date
from functools import cache
from operator import attrgetter

import msgspec

from blogspider.index.bulk import doc_id, patch, put
from blogspider.index.documents import blog_document, link_document, post_document, post_id
from blogspider.model.records import Blog, Link, Post
from blogspider.model.urls import url_key
from blogspider.model.visibility import visibility
from blogspider.text.fingerprints import sketch, unpack
from rank_jobs.facts import LinkFacts, PostFacts
from rank_jobs.trust.anchor_text import BlogFinder
from rank_jobs.trust.collection import Collection
from rank_jobs.trust.examining import examine
from rank_jobs.trust.judge import judge
from rank_jobs.trust.records import BlogRecord


@cache
def prose(seed, words=120):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices("abcdefghilmnoprstu", k=rng.randint(3, 8))) for _ in range(words))


def post(host, number, *, author=None, path=None, text=None, title=None, day=None, **fields):
    """Posts with the same author and number have the same title, text and path."""
    seed = (author or host, number)
    day = number if day is None else day
    return Post(
        url=f"https://{host}/{path or prose(seed, 2).replace(' ', '-')}",
        title=title or prose(seed, 4),
        text=prose(seed) if text is None else text,
        published=f"{2001 + day // 300}-{day // 25 % 12 + 1:02}-{day % 25 + 1:02}T12:00:00+00:00",
        **fields,
    )


def blog(host, posts=8, *, author=None, links=(), **fields):
    """`posts` is a number of them or a list. A link may be just a host."""
    posts = [post(host, n, author=author) for n in range(posts)] if isinstance(posts, int) else posts
    links = [Link(url=f"https://{link}/") if isinstance(link, str) else link for link in links]
    return Blog(url=f"https://{host}/", title=host, posts=posts, links=links, **fields)


def stamped_blog(host, posts=12, a_day=1, **fields):
    texts = [f"{prose((host, n), 2)} {prose(host, 100)}" for n in range(posts)]
    return blog(host, [post(host, n, text=text, day=n // a_day) for n, text in enumerate(texts)], **fields)


def excerpt_blog(host, tagged):
    posts = [post(host, n, text=prose((host, n), 30) + "…") for n in range(10)]
    for one in posts:
        one.tags = one.title.split() if tagged else []
    return blog(
        host,
        posts,
        links=[Link(url=f"https://source{n}.{host}/", posts=[p.url]) for n, p in enumerate(posts)],
    )


def index(store, *blogs):
    """Write the blogs as a crawl does, in place of any earlier version."""
    for name in ("posts", "links"):
        store.delete_matching(name, {"terms": {"blog": [url_key(one.url) for one in blogs]}})
    actions = []
    for one in blogs:
        documents = [post_document(one, p) for p in one.posts]
        actions += [put("posts", post_id(d), d) for d in documents]
        actions += [put("links", doc_id(one.url, k.url), link_document(one, k)) for k in one.links]
        fields = {"revision": doc_id(msgspec.json.encode(one).decode()), "state": "done"}
        actions.append(patch("blogs", doc_id(url_key(one.url)), blog_document(one) | fields, create=True))
    store.write(actions)


def judged(*blogs, whitelist=(), verdicts=None, **crawl):
    """What the trust job would show of each blog, by key, with no engine. `crawl` joins every document."""
    evidence = []
    for one in sorted(blogs, key=lambda one: url_key(one.url)):
        home = blog_document(one) | crawl
        record, texts = BlogRecord.of(home), {p.key: p.text for p in one.posts}
        links = sorted(
            (msgspec.convert(link_document(one, k), LinkFacts) for k in one.links), key=attrgetter("target")
        )
        posts = sorted(facts(record.key, p) for p in one.posts)
        read_texts = lambda some, texts=texts: [texts[p.key] for p in some]  # noqa: E731
        evidence.append((record, *examine(record, home, posts, links, read_texts)))
    records, verdicts = [record for record, *_ in evidence], verdicts or {}
    found = judge(Collection.of(evidence, BlogFinder(records)), set(whitelist), verdicts).assessments
    return {
        r.key: {"url": r.url}
        | msgspec.to_builtins(visibility(found[r.key].finding, verdicts.get(r.key), r.crawl))
        for r in records
    }


def facts(blog_key, one):
    day = (date.fromisoformat(one.published[:10]) - date(1970, 1, 1)).days if one.published else 0
    path = one.key.removeprefix(blog_key).removesuffix(".html")
    sketched = unpack(sketch(one.text))
    return PostFacts(one.key, path, one.title, day, one.canonical or "", one.tags, *sketched, one.from_feed)


def document(store, host):
    return store.get("blogs", doc_id(host))
