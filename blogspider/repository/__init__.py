"""The WARC files under the home folder, from which every index can be rebuilt."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from blogspider.config import Config

FORMAT = 2
FILE_TIME = "%Y%m%d%H%M%S"  # Opens each file's name.
# Extension fields on our records. Other WARC tools pass over them.
BLOG_FIELD = "Blogspider-Blog"
FORMAT_FIELD = "Blogspider-Format"
WITHDRAWN = "none"  # In place of a verdict.


class NoteKind(StrEnum):
    """What a metadata record says of its blog, by the field that holds it. See docs/repository.md."""

    MOVED = "Blogspider-Moved-To"
    NOT_MOVED = "Blogspider-Not-Moved"
    GONE = "Blogspider-Gone"
    SCOPE = "Blogspider-Scope"
    VERDICT = "Blogspider-Verdict"
    TAKEN_DOWN = "Blogspider-Taken-Down"
    PUT_BACK = "Blogspider-Put-Back"


class Note(NamedTuple):
    kind: NoteKind
    value: str
    version: int = FORMAT


def folder(config: Config) -> Path:
    return config.home / "repository"
