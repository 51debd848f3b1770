"""Why an address gave no usable answer."""

from scrapy.exceptions import IgnoreRequest

from blogspider.model.problems import PASSING, phrase


class FetchFailed(IgnoreRequest):
    def __init__(self, reason: str, detail: str = "", *, wait: float = 0) -> None:
        """`wait` is how many seconds the site asked us to stay away."""
        self.phrase = phrase(reason) + (f" ({detail})" if detail else "")
        super().__init__(self.phrase)
        self.reason = reason
        self.detail = detail
        self.wait = wait

    @property
    def may_pass(self) -> bool:
        return self.reason in PASSING
