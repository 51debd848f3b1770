"""Whether a blog is about the topic, or only mentions it."""

from search_ui.search.parameters import PARAMETERS
from search_ui.search.results import Fit


def fit_of(interest: float) -> Fit:
    if interest >= PARAMETERS.main_interest:
        return "main"
    return "recurring" if interest >= PARAMETERS.recurring_interest else "mention"
