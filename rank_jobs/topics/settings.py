"""The constants of the ranking: the BLOGSPIDER_RANK_* variables."""

from typing import Annotated, Self

import msgspec

from blogspider.config import Count, read_settings


class Settings(msgspec.Struct, frozen=True):
    # The paper's.
    c: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0.5
    pivot: Count = 17
    top_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0213
    # A blog is scored as if it had this many more posts, about nothing.
    prior_posts: Count = 10
    # With fewer posts than this, any change has everything learned again, which takes seconds.
    small_collection: Count = 5000

    @classmethod
    def from_env(cls) -> Self:
        return read_settings(cls, "BLOGSPIDER_RANK_")
