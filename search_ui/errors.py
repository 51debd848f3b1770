from blogspider.errors import BlogspiderError, EngineUnavailable


class NotFound(BlogspiderError):
    """A parameter names a blog or a host that is not indexed."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter


class EngineStopped(EngineUnavailable):
    def __init__(self) -> None:
        super().__init__("The local engine is not running.")
