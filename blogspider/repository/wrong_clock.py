"""Files that were written while the clock was ahead. Their records must not outrank later ones."""

import json
from pathlib import Path

from blogspider.model import clock
from blogspider.repository import FILE_TIME

LIST_NAME = "written-before.json"


def note_future_files(folder: Path) -> None:
    """Call before writing. The records keep their dates, in case it is today's clock that is wrong."""
    now, known = clock.now(), latest_dates(folder)
    future = [path.name for path in folder.glob("[0-9]*.warc.gz") if path.name[:14] > f"{now:{FILE_TIME}}"]
    if new := {name: clock.iso(now) for name in future if name not in known}:
        partial = folder / f"{LIST_NAME}.partial"
        partial.write_text(json.dumps(known | new, indent=1))
        partial.replace(folder / LIST_NAME)


def latest_dates(folder: Path) -> dict[str, str]:
    """By file name: a moment at which the file already existed."""
    path = folder / LIST_NAME
    return json.loads(path.read_text()) if path.exists() else {}
