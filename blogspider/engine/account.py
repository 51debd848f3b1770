"""Who may read what. The engine refuses to run as root, so root hands it to an id without privileges."""

import os
import stat
from pathlib import Path

# That id cannot enter root's home, and the modes of a user's folders are not ours to loosen.
SYSTEM_FOLDER = Path("/var/lib/blogspider")
# Of the user and the group. Debian and systemd give it to no account, while many services share `nobody`.
ENGINE_ID = 65530


def is_root() -> bool:
    return os.geteuid() == 0


def engine_can_enter(folder: Path) -> bool:
    return not is_root() or all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents))


def passage_mode() -> int:
    """For a folder on the way to the engine's files: it may pass, and no other account may list it."""
    return 0o711 if is_root() else 0o700


def make_folder(folder: Path, mode: int) -> Path:
    """Create it and its parents with this mode, whatever the umask. One that exists keeps its own."""
    if not folder.is_dir():
        make_folder(folder.parent, mode)
        folder.mkdir(mode, exist_ok=True)
        folder.chmod(mode)
    return folder


def make_public(folder: Path) -> Path:
    return make_folder(folder, 0o755)


def make_readable(tree: Path) -> None:
    for path in (tree, *tree.rglob("*")):
        path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)


def close_to_others(path: Path, mode: int = 0o700) -> None:
    """Take from a file or folder of ours, if it is there, every permission beyond `mode`."""
    if path.exists() and (found := path.stat()).st_uid == os.geteuid() and found.st_mode & 0o777 & ~mode:
        path.chmod(found.st_mode & mode)


def open_private(path: str, flags: int) -> int:
    """An `opener` for `open`."""
    return os.open(path, flags, 0o600)


def hand_over(tree: Path) -> None:
    if is_root():
        for path in (*tree.rglob("*"), tree):
            os.chown(path, ENGINE_ID, ENGINE_ID, follow_symlinks=False)
