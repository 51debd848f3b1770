"""The WARC files under the home folder, from which every index can be rebuilt."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import msgspec

from blogspider.config import Config
from blogspider.model.blog_state import Scope

FORMAT = 3
FILE_TIME = "%Y%m%d%H%M%S"  # Opens each file's name.
# Extension fields on our records. Other WARC tools pass over them.
BLOG_FIELD = "Blogspider-Blog"
FORMAT_FIELD = "Blogspider-Format"
ITEM_TYPE = "application/vnd.blogspider.item+json"  # Of a resource record.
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


def scope_note(scope: Scope) -> Note:
    return Note(NoteKind.SCOPE, msgspec.json.encode(scope).decode())


def scope_in(note: Note) -> Scope:
    try:
        return msgspec.json.decode(note.value, type=Scope)
    except msgspec.DecodeError:  # Damage costs only the note.
        return Scope(depth=1)


def folder(config: Config) -> Path:
    return config.home / "repository"
