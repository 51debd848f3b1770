"""Tasks for worker processes, which cannot import a test module."""

import signal

from blogspider.errors import EngineError


def die_once(marker, fatal, number):
    if number == fatal and not marker.exists():
        marker.touch()
        signal.raise_signal(signal.SIGKILL)
    return number


def refuse(_):
    raise EngineError("There is no room.", 429)
