"""What is indexed for one blog, so that only changes are written and the blog's counts stay true."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from blogspider.index import bulk
from blogspider.index.documents import blog_counts
from blogspider.index.store import Store
from blogspider.model.records import Json


class Indexed(NamedTuple):
    digest: str
    published: str | None = None
    is_new: bool = False  # In this crawl, whose summary compares its end with its start.


class Ledger:
    """One blog's indexed posts and links, by id."""

    def __init__(self, blog_key: str) -> None:
        self.key = blog_key
        self.posts: dict[str, Indexed] = {}
        self.links: dict[str, Indexed] = {}

    def id_of(self, key: str) -> str:
        return bulk.doc_id(self.key, key)

    def has_post(self, key: str) -> bool:
        return self.id_of(key) in self.posts

    def posts_other_than(self, keys: Iterable[str]) -> set[str]:
        return self.posts.keys() - map(self.id_of, keys) if self.posts else set()

    def note(self, action: bulk.Action, indexed: Indexed | None, counts: Counter[str]) -> None:
        """The action has put the document there, or with no `indexed` deleted it."""
        documents = self.posts if action.target == "posts" else self.links
        before = documents.pop(action.id, None)
        is_new = before is None or before.is_new
        if indexed:
            documents[action.id] = indexed._replace(is_new=is_new)
        if is_new:
            counts[f"{action.target}/new"] += bool(indexed) - bool(before)
        else:
            counts[f"{action.target}/{'edited' if indexed else 'gone'}"] += 1

    def summary(self, details: Json) -> Json:
        """For the blog's document. A new revision tells the rank jobs to read the blog again."""
        digests = sorted(each.digest for documents in (self.posts, self.links) for each in documents.values())
        fields = details | blog_counts([post.published for post in self.posts.values()])
        return fields | {"revision": bulk.digest([fields, digests])}


def read_ledger(store: Store, blog_key: str) -> Ledger:
    def indexed(index: str, *fields: str) -> dict[str, Indexed]:
        hits = store.scan(index, {"term": {"blog": blog_key}}, [], docvalue_fields=list(fields))
        return {hit["_id"]: Indexed(*(hit["fields"].get(f, [None])[0] for f in fields)) for hit in hits}

    ledger = Ledger(blog_key)
    ledger.posts, ledger.links = indexed("posts", "digest", "published"), indexed("links", "digest")
    return ledger
