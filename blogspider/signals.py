"""Our own Scrapy signals."""

committed = (
    object()
)  # item: CommitItem, receipt: Receipt. A blog's turn is in the index, or is known not to be.
request_sent = object()  # request: Request. The handler has connected, and is writing it.
closing = object()  # The last moment at which items reach the pipelines.
