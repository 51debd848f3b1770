"""The weights and thresholds of searching, each with its reason."""

from typing import NamedTuple


class Parameters(NamedTuple):
    # Fit. An interest score is about the share of a blog's posts that are on the topic.
    main_interest: float = 0.3
    recurring_interest: float = 0.1


PARAMETERS = Parameters()
