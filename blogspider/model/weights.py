"""A blog's `weight` multiplies its scores: 1 is unsuspected, and 0 is hidden."""

# A blog below this more likely than not has no interest of its own in what it posts, as a dump or an
# aggregator. It is still found, but never called a fit for a topic.
LEAST_FIT_WEIGHT = 0.5
