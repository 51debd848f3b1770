"""What a command reports as it goes. The terminal and the page each put these into their own words.

`tell` prints an event and records it. `record` is for one that the terminal covers in other lines.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from blogspider.errors import (
    BadInput,
    DiskFull,
    EngineError,
    EngineUnavailable,
    NothingIndexed,
    OtherIndexVersion,
)
from blogspider.terminal import say

EXAMPLES = 10  # Of the sites or entries that one event names.
_STAGES = {
    "engine": "Starting the local engine...",
    "waiting": "Waiting for another crawl or reindex to end.",
    "crawling": "Crawling...",
    "stopping": "Stopping: indexing what was fetched. The same command continues from here.",
    "erasing": "Erasing from the repository...",
    "expunging": "Erasing from the local engine's files. The engine can take 30 s to let go of them...",
    "waiting_to_rank": "Waiting for another rank job ({})...",
    "trust": "Looking for spam and mirrors...",
    "topics": "Ranking topics...",
    "download": "Downloading the encoder {}...",
    "encoding": "Encoding {}...",
    "directory": "Reading the directory {}.",
}
# The first that fits.
_CAUSES: dict[type[Exception], str] = {
    DiskFull: "disk_full",
    EngineUnavailable: "engine_unavailable",
    EngineError: "engine_error",
    OtherIndexVersion: "other_version",
    NothingIndexed: "nothing_indexed",
    BadInput: "bad_input",
}

_journal: Path | None = None


class _Event(msgspec.Struct, frozen=True, tag=str.lower, tag_field="kind"):
    pass


class Stage(_Event, frozen=True):
    """What the command is busy with, until its next stage."""

    name: Literal[
        "engine", "waiting", "crawling", "stopping", "erasing", "expunging", "waiting_to_rank", "trust",
        "topics", "download", "encoding", "directory",
    ]  # fmt: skip
    subject: str = ""

    def __str__(self) -> str:
        return _STAGES[self.name].format(self.subject)


class Skipped(_Event, frozen=True):
    """Parts of a list could not be used."""

    entries: list[str]


class Planned(_Event, frozen=True):
    """What a discovery takes on."""

    blogs: int
    seconds: float


class Untried(_Event, frozen=True):
    """What a discovery leaves for the next."""

    blogs: int


class Unread(_Event, frozen=True):
    """A seed or a directory gave nothing. `problem_kind` is as in a blog's state."""

    url: str
    problem: str | None
    problem_kind: str | None


class Crawled(_Event, frozen=True):
    """A crawl has ended, or was stopped. `fruitless` counts the user's own seeds that gave no posts."""

    blogs: int
    posts: int
    new_posts: int = 0
    fruitless: int = 0
    pages_due: int = 0


class Fitting(_Event, frozen=True):
    """So many blogs now fit a discovery's topics."""

    blogs: int


class Decided(_Event, frozen=True):
    """A verdict is in force."""


class Failed(_Event, frozen=True):
    cause: str
    message: str

    @classmethod
    def of(cls, error: Exception) -> "Failed":
        cause = next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), "other")
        return cls(cause, str(error))

    def __str__(self) -> str:
        return f"blogspider: {self.message}"


Event = Stage | Skipped | Planned | Untried | Unread | Crawled | Fitting | Decided | Failed
Report = Callable[[Stage | str], None]


def tell(event: Event | str) -> None:
    """Plain text is for the terminal alone."""
    if not isinstance(event, str):
        record(event)
    say(event)


def record(event: Event) -> None:
    if _journal:
        append(_journal, event)


def record_in(journal: Path) -> None:
    """For this process alone: a worker's stage is not the command's."""
    global _journal
    _journal = journal


def append(journal: Path, event: Event) -> None:
    with suppress(OSError, UnicodeError), journal.open("ab") as file:  # No reason to end the command.
        file.write(msgspec.json.encode(event) + b"\n")


def read(journal: Path) -> list[Event]:
    """Without a line that is still being written, or that a crash cut off."""
    events: list[Event] = []
    with suppress(OSError):
        for line in journal.read_bytes().splitlines():
            with suppress(msgspec.DecodeError):
                events.append(_decoder.decode(line))
    return events


_decoder = msgspec.json.Decoder(Event)
