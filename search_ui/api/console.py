"""The command line, as the page may use it. The server itself never writes to the index, nor crawls."""

from collections.abc import Sequence
from typing import Literal, Protocol

import msgspec

from blogspider.events import Event
from blogspider.model.verdicts import Ruling

Repair = Literal["rank", "engine start"]
# The owner has stopped a job that is "stopped", and the server's end one that is "cut_off".
JobState = Literal["waiting", "running", "stopping", "done", "partly_done", "failed", "stopped", "cut_off"]


class Job(msgspec.Struct, kw_only=True):
    """A command that the owner started. `subjects` are the first of the `count` things that it acts on."""

    id: int  # When it was first asked for, in milliseconds since 1970.
    command: str
    undo: bool = False
    subjects: list[str] = []
    count: int = 0
    state: JobState = "waiting"
    events: list[Event] = []

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running", "stopping")


class Upload(msgspec.Struct):
    """A list of addresses in any format that `blogspider run` takes."""

    name: str
    content: bytes


class Addresses(Protocol):
    urls: list[str]
    sites: dict[str, str]  # A feed's blog, where the list names it.
    schemeless: set[str]
    problems: list[str]
    unusable: list[str]


class Console(Protocol):
    """A method raises BadInput for what it cannot use. None of them waits for its command."""

    def read_list(self, upload: Upload) -> Addresses: ...

    def crawl(self, listed: Addresses, *, follow_links: bool, public_only: bool = False) -> Job: ...

    def discover(self, topics: Sequence[str], language: str | None) -> Job: ...

    def rule(self, verdict: Ruling, addresses: Sequence[str], *, undo: bool) -> Job: ...

    def take_down(self, post: str, *, undo: bool) -> Job: ...

    def repair(self, command: Repair) -> Job: ...

    def check_feeds(self) -> Job: ...

    def jobs(self) -> list[Job]: ...

    def stop(self, id: int) -> None: ...

    def again(self, id: int) -> Job:
        """A crawl goes on from where it ended."""
