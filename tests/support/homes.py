"""Local nodes for tests."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from blogspider.engine.node import LocalNode

# A test's node is too short-lived for Java's optimising compiler to pay off.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
MEMORY = Path("/dev/shm")


def folder_in_memory():
    """Creating an index is mostly waiting for the disk. Where memory has no room, it is on disk after all."""
    has_room = MEMORY.is_dir() and shutil.disk_usage(MEMORY).free > 2_000_000_000
    folder = Path(tempfile.mkdtemp(prefix="blogspider-test-", dir=MEMORY if has_room else None)).resolve()
    folder.chmod(0o711)  # Under root, the node runs as another user.
    return folder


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
