"""Progress and warnings. They go to standard error, since a command's output may be piped."""

import sys

from blogspider.terminal import printable


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
