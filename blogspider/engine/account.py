"""The engine refuses to run as root, so root hands it to an account without privileges."""

import os
import pwd
import stat
from pathlib import Path

from blogspider.errors import BlogspiderError

# That account cannot enter root's home, and the modes of a user's folders are not ours to loosen.
SYSTEM_FOLDER = Path("/var/lib/blogspider")


def is_root() -> bool:
    return os.geteuid() == 0


def unprivileged() -> tuple[int, int]:
    """The user and group that run the engine for root."""
    try:
        entry = pwd.getpwnam("nobody")
    except KeyError:
        raise BlogspiderError("The engine cannot run as root, and there is no user named nobody.") from None
    return entry.pw_uid, entry.pw_gid


def engine_can_enter(folder: Path) -> bool:
    return not is_root() or all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def make_public(folder: Path) -> Path:
    """Create a folder that the engine can enter, whatever the umask. One that exists keeps its mode."""
    if not folder.is_dir():
        make_public(folder.parent)
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
    return folder


def make_readable(tree: Path) -> None:
    for path in (tree, *tree.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)


def hand_over(*paths: Path) -> None:
    if is_root():
        for path in paths:
            os.chown(path, *unprivileged(), follow_symlinks=False)
