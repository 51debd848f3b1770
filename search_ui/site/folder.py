"""Writes a site into a folder that may hold an earlier export, and the owner's own files."""

import re
from collections.abc import Iterable
from pathlib import Path

from blogspider.errors import BadInput

MANIFEST = ".blogspider-files"
_OURS = re.compile(r"((blogs|topics|static)/)?\.?\w[\w.-]*")


def write_site(folder: Path, files: Iterable[tuple[str, bytes]]) -> int:
    """Deletes what an earlier export wrote and this one does not, and nothing else. Returns the bytes."""
    earlier, written, size = _exported(folder), [], 0
    with (folder / MANIFEST).open("a", encoding="utf-8", buffering=1) as manifest:
        for name, content in files:
            path = folder / name
            if name not in earlier:
                if path.exists() and path.read_bytes() != content:
                    raise BadInput(f"{path} is not from an earlier export. Move it, or name another folder.")
                manifest.write(f"{name}\n")  # First, so that an export that is killed leaves no stray file.
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
            written.append(name)
            size += len(content)
    for name in earlier.difference(written):
        (folder / name).unlink(missing_ok=True)
    (unfinished := folder / f"{MANIFEST}.new").write_text("".join(f"{name}\n" for name in written), "utf-8")
    unfinished.replace(folder / MANIFEST)
    return size


def has_export(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def _exported(folder: Path) -> set[str]:
    lines = (folder / MANIFEST).read_text("utf-8", "replace").splitlines() if has_export(folder) else []
    return set(filter(_OURS.fullmatch, lines))
