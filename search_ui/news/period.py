"""Which posts are new."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from blogspider.index.lookup import INJECTED
from blogspider.model.clock import iso
from blogspider.model.records import Json
from search_ui.search.post_queries import one_of

AHEAD = timedelta(days=1)  # A blog that names no time zone may seem to post tomorrow.


class Period(NamedTuple):
    days: int
    now: datetime

    @property
    def start(self) -> datetime:
        """On the hour, so that the engine can reuse its filters."""
        return (self.now - timedelta(self.days)).replace(minute=0, second=0, microsecond=0)

    def posts_of(self, keys: Sequence[str]) -> Json:
        end = self.start + timedelta(self.days) + AHEAD
        return _published(keys, {"gte": iso(self.start), "lte": iso(end)})

    def earlier_posts_of(self, keys: Sequence[str]) -> Json:
        return _published(keys, {"lt": iso(self.start)})


def _published(keys: Sequence[str], bounds: Json) -> Json:
    return {
        "bool": {"filter": [one_of("blog", keys), {"range": {"published": bounds}}], "must_not": INJECTED}
    }
