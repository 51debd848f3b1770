from datetime import UTC, datetime, timedelta

import pytest

from blogspider.model import clock
from tests.crawl.in_memory import World


@pytest.fixture
def set_clock(monkeypatch):
    """set_clock(days) puts the clock that far ahead, for the commands that run in this process."""
    return lambda days: monkeypatch.setattr(clock, "source", lambda: datetime.now(UTC) + timedelta(days=days))


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)
