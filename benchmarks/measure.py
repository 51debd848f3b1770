"""Running a command and measuring it."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from blogspider.index.store import Store

BLOGSPIDER = [sys.executable, "-m", "blogspider"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # With the children that it waited for.
    peak_mb: float  # Resident memory of it and its children together; shared pages count for each.
    largest_mb: float  # The peak of the largest one of them.

    def __str__(self) -> str:
        memory = f"peak {self.peak_mb:,.0f} MB, largest process {self.largest_mb:,.0f} MB"
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s CPU), {memory}"


def parser_for(doc: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)


def measure(command: Sequence[str], env: Mapping[str, str] = os.environ) -> Cost:
    """Run `command` quietly. If it fails, show its messages and stop."""
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=messages)
        samples, done = [0], threading.Event()
        threading.Thread(target=_watch, args=(psutil.Process(child.pid), samples, done), daemon=True).start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        done.set()
        if child.returncode:
            messages.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{messages.read().decode(errors='replace')[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, max(samples) / 1e6, peak_mb_of(usage))


def peak_mb_of(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / 1e6 * (1 if sys.platform == "darwin" else 1024)


def engine_cpu_seconds(store: Store) -> float:
    nodes = store.request("GET", "/_nodes/stats/process")["nodes"].values()
    return float(sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000)


def _watch(process: psutil.Process, samples: list[int], done: threading.Event) -> None:
    while not done.wait(0.2):
        with suppress(psutil.Error):
            samples.append(
                sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
            )
