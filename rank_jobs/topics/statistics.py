"""What scoring one blog needs to know about the whole collection. It is stored, and reused while it holds."""

import base64
import zlib
from collections import defaultdict

import msgspec

from blogspider.index.bulk import Action, put
from blogspider.index.store import Store
from rank_jobs.topics.settings import Settings

STATISTICS_ID = "statistics"
TOLERATED_CHANGE = 0.1


class Statistics(msgspec.Struct, kw_only=True):
    edition: str = ""
    settings: Settings = Settings()
    posts_by_blog: dict[str, int] = {}
    pivotal: list[str] = []  # The terms at the top by pivoted IDF.
    phrases: list[tuple[str, str, bool]] = []
    tagged_phrases: list[tuple[str, str]] = []
    credits: dict[str, float] = {}  # By "compound piece".
    idf: dict[str, float] = {}  # Of each topic.
    labels: dict[str, tuple[str, float]] = {}  # Each topic that can be shown: how, and its worth as a name.

    def hold_for(self, posts_by_blog: dict[str, int], settings: Settings) -> bool:
        keys = posts_by_blog.keys() | self.posts_by_blog.keys()
        change = sum(abs(posts_by_blog.get(key, 0) - self.posts_by_blog.get(key, 0)) for key in keys)
        return settings == self.settings and change <= TOLERATED_CHANGE * sum(self.posts_by_blog.values())

    def unlike(self) -> dict[str, list[str]]:
        """For each piece, the compounds that hold it and mean something else."""
        unlike = defaultdict(list)
        for link, credit in self.credits.items():
            if not credit:
                compound, piece = link.split()
                unlike[piece].append(compound)
        return dict(unlike)

    def saving(self) -> Action:
        packed = base64.b64encode(zlib.compress(msgspec.msgpack.encode(self), 1)).decode()
        return put("terms", STATISTICS_ID, {"edition": self.edition, "statistics": packed})


def load_statistics(store: Store) -> Statistics | None:
    if saved := store.get("terms", STATISTICS_ID):
        return msgspec.msgpack.decode(zlib.decompress(base64.b64decode(saved["statistics"])), type=Statistics)
    return None
