"""Our own Scrapy signals."""

# With `item`, a CommitItem, and its `receipt`. A blog's turn is in the index, or is known not to be.
committed = object()
request_sent = object()  # request: Request. The handler has connected, and is writing it.
closing = object()  # The last moment at which items reach the pipelines.
