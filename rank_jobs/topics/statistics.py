"""What scoring one blog needs to know about the whole collection. It is stored, and reused while it holds."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import msgspec

from blogspider.index.bulk import Action, put
from blogspider.index.store import Store
from blogspider.model.learned import PAPER_ID, Paper
from rank_jobs.topics.parameters import PRIOR_CREDIT
from rank_jobs.topics.phrases import Phrase, PhraseFinder
from rank_jobs.topics.settings import Settings
from rank_jobs.topics.space import Space

STATISTICS_ID = "statistics"


class Statistics(msgspec.Struct, kw_only=True, dict=True):
    edition: str = ""
    settings: Settings = Settings()
    posts_by_blog: dict[str, int] = {}
    pivotal: list[str] = []  # The terms at the top by pivoted IDF.
    least_pidf: float | None = None  # Among those.
    phrases: list[Phrase] = []
    credits: dict[str, float] = {}  # By "compound piece".
    idf: dict[str, float] = {}  # Of each topic.
    labels: dict[str, str] = {}  # Of each topic that can be shown.
    worth: dict[str, float] = {}  # How well each of those names a topic.
    space: Space = Space()
    encoder: str = ""  # The model that had its full say in `space`, if any.

    def change_since(self, posts_by_blog: Mapping[str, int]) -> float:
        """The posts that have come or gone, as a share of those that were learned from."""
        keys = posts_by_blog.keys() | self.posts_by_blog.keys()
        change = sum(abs(posts_by_blog.get(key, 0) - self.posts_by_blog.get(key, 0)) for key in keys)
        return change / max(sum(self.posts_by_blog.values()), 1)

    def credit(self, compound: str, piece: str) -> float:
        if any(other in compound for other in self.unlike.get(piece, ())):  # 딥러닝모델 goes with 딥러닝.
            return 0
        return self.credits.get(f"{compound} {piece}", PRIOR_CREDIT)

    @cached_property
    def unlike(self) -> dict[str, list[str]]:
        """For each piece, the compounds that hold it and mean something else."""
        unlike = defaultdict(list)
        for link, credit in self.credits.items():
            if not credit:
                compound, piece = link.split()
                unlike[piece].append(compound)
        return dict(unlike)

    @cached_property
    def places(self) -> dict[str, int]:
        """Of the topics, counted from 1."""
        return {term: place for place, term in enumerate(self.idf, 1)}

    @cached_property
    def phrase_finder(self) -> PhraseFinder:
        return PhraseFinder(self.phrases)

    def saving(self) -> list[Action]:
        c, pivot = self.settings.c, self.settings.pivot
        paper = Paper(c=c, pivot=pivot, blogs=len(self.posts_by_blog), least_pidf=self.least_pidf)
        packed = base64.b64encode(zlib.compress(msgspec.msgpack.encode(self), 1)).decode()
        return [
            put("terms", PAPER_ID, {"edition": self.edition, "paper": paper}),
            put("terms", STATISTICS_ID, {"edition": self.edition, "statistics": packed}),
        ]


def load_statistics(store: Store) -> Statistics | None:
    if saved := store.get("terms", STATISTICS_ID):
        return msgspec.msgpack.decode(zlib.decompress(base64.b64decode(saved["statistics"])), type=Statistics)
    return None
