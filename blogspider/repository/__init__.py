"""The WARC files under the home folder, from which every index can be rebuilt."""

import json
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from blogspider.config import Config
from blogspider.model.absence import Absence
from blogspider.model.blog_state import Scope
from blogspider.model.verdicts import Verdict
from blogspider.model.visibility import Copying

T = TypeVar("T")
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
    ABSENCE = "Blogspider-Absence"
    COPY = "Blogspider-Copy"
    VERDICT = "Blogspider-Verdict"
    TAKEN_DOWN = "Blogspider-Taken-Down"
    PUT_BACK = "Blogspider-Put-Back"


class Note(NamedTuple):
    kind: NoteKind
    value: str
    version: int = FORMAT


def json_note(kind: NoteKind, value: Scope | Absence | Copying | None) -> Note:
    return Note(kind, json.dumps(msgspec.to_builtins(value), separators=(",", ":")))


def scope_note(scope: Scope) -> Note:
    return json_note(NoteKind.SCOPE, scope)


def verdict_note(verdict: Verdict, *, undo: bool = False) -> Note:
    if verdict.is_on_post:
        return Note(NoteKind.PUT_BACK if undo else NoteKind.TAKEN_DOWN, verdict.key)
    return Note(NoteKind.VERDICT, WITHDRAWN if undo else verdict.verdict)


def decoded(note: Note | None, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(note.value, type=kind) if note else None
    except msgspec.DecodeError:  # Damage costs only the note.
        return None


def scope_in(note: Note) -> Scope:
    return decoded(note, Scope) or Scope(depth=1)


def folder(config: Config) -> Path:
    return config.home / "repository"
