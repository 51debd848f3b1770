"""Errors whose message is written for the user. The command line prints them without a traceback."""


class BlogspiderError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class BadInput(BlogspiderError):
    """A setting, an argument, a query or a file cannot be used."""


class NothingIndexed(BlogspiderError):
    """There is nothing to read yet."""

    def __init__(
        self,
        message: str = "Nothing is indexed yet. Run: blogspider discover TOPIC, or blogspider run SEED...",
    ) -> None:
        super().__init__(message)


class OtherIndexVersion(BlogspiderError):
    """The indices were written in another format."""


class EngineError(BlogspiderError):
    """The engine refused a request."""

    def __init__(self, message: str, status: int | None = None, kind: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.kind = kind


class EngineUnavailable(EngineError):
    """The engine is down, overloaded or out of disk. The same request may work later."""


class DiskFull(EngineUnavailable):
    """The engine's disk has no room at all. Only the user can change that, so nothing waits for it."""
