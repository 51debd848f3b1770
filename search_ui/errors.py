from blogspider.errors import BlogspiderError


class NotFound(BlogspiderError):
    """A parameter names a blog or a host that is not indexed."""

    def __init__(self, parameter: str, message: str) -> None:
        super().__init__(message)
        self.parameter = parameter
