"""A blog that is no longer there for its readers, or no longer wants us. Nothing is deleted for this."""

from datetime import timedelta
from enum import StrEnum

import msgspec

from blogspider.model.clock import parse_iso
from blogspider.model.schedule import BELIEVED_AFTER

DEAD_AFTER = timedelta(days=90)
BY_NAME = "it names blogspider"  # The detail of a "robots" failure that is meant for us.


class Stage(StrEnum):
    FAILING = "failing"
    UNREACHABLE = "unreachable"  # For two weeks.
    DEAD = "dead"
    SOLD = "sold"  # Or parked.
    OPTED_OUT = "opted_out"


class Absence(msgspec.Struct, frozen=True):
    stage: Stage
    since: str


def after_failure(before: Absence | None, now: str, proven: Stage | None = None) -> Absence:
    """Only a check moves the stage on, since time that passes without one proves nothing."""
    since = min(before.since, now) if before else now
    if before and before.stage is Stage.OPTED_OUT:
        return before
    if proven or (before and before.stage is Stage.SOLD):
        return Absence(proven or Stage.SOLD, since)
    lasted = parse_iso(now) - parse_iso(since)
    if lasted >= DEAD_AFTER:
        return Absence(Stage.DEAD, since)
    return Absence(Stage.UNREACHABLE if lasted >= BELIEVED_AFTER else Stage.FAILING, since)
