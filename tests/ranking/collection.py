"""Small collections, written straight into the indices as the crawler would write them."""

import hashlib
import random

import msgspec

from blogspider.index.bulk import doc_id, patch, put
from blogspider.index.documents import blog_document, link_document, post_document
from blogspider.model.records import Blog, Post
from blogspider.model.urls import url_key
from rank_jobs import topics
from rank_jobs.trust import anchors_by_blog, citations


def post(title, text="", **fields):
    return Post(url="", title=title, text=text, **fields)


def blog(name, posts, language="en", **fields):
    home = f"https://{name}/" if "." in name else f"https://{name}.example/"
    numbered = [
        msgspec.structs.replace(each, url=f"{home}{number}", language=each.language or language)
        for number, each in enumerate(posts, 1)
    ]
    return Blog(url=home, language=language, posts=numbered, **{"title": f"By {name}"} | fields)


def filler(seed, words=60):
    """Text about nothing, which shares next to no word with any other."""
    chance = random.Random(seed)
    return " ".join("".join(chance.choices("bcdfghjklmnpqrtvwxz", k=7)) for _ in range(words))


def others(seed, count):
    return [post(filler(f"{seed} title {n}", 2), filler(f"{seed} {n}")) for n in range(count)]


def load(store, blogs):
    for each in blogs:
        key = url_key(each.url)
        revision = hashlib.sha1(msgspec.json.encode(each)).hexdigest()
        store.write(
            [
                *(put("posts", doc_id(url_key(p.url)), post_document(each, p)) for p in each.posts),
                *(put("links", doc_id(key, link.url), link_document(each, link)) for link in each.links),
                patch(
                    "blogs",
                    doc_id(key),
                    blog_document(each) | {"revision": revision, "state": "done"},
                    create=True,
                ),
            ]
        )
    store.refresh("posts", "links", "blogs")


def rank(store, full=False, **settings):
    """The topic job alone, so that made-up text is not taken for spam."""
    return topics.run(store, topics.Settings(**settings), anchors_by_blog(citations(store)), full=full)


def names(results):
    return [hit.key.removesuffix(".example") for hit in results.blogs]
