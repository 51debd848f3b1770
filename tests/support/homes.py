"""Local nodes for tests."""

import shutil
from contextlib import contextmanager

from blogspider.engine.node import LocalNode


@contextmanager
def disposable_node(home):
    """The node of `home`, not yet started. Afterwards it is stopped and its files, wherever they are, go."""
    node = LocalNode(home.resolve())
    try:
        yield node
    finally:
        node.stop()
        if (record := node.record()) and not node.original_home(record):
            shutil.rmtree(node.folder(record), ignore_errors=True)
