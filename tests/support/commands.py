"""Running `blogspider` from a test. Each function returns a CompletedProcess, and allows no traceback."""

import logging
import multiprocessing.forkserver
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest import mock

from blogspider.cli.main import main

ROOT = Path(__file__).parents[2]
# What Python or a library reads only as it starts.
START_UP_VARIABLES = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR", "HF_", "SCRAPY_")
OWN_PROCESS = ("demo", "serve")  # One replaces its process, and the other does not return.
# What the product keeps for as long as a process lives: module, name, and the method that forgets it.
PER_PROCESS = (
    ("blogspider.repository.writer", "writer_for", "cache_clear"),
    ("rank_jobs.labels", "_given_up", "clear"),
    ("search_ui.search.label_space", "_spaces", "clear"),
)


def run(env, *args, check=False, timeout=300, logs_errors=False, **options):
    """In this process, unless the command needs its own: for start-up code, in a thread, or by an option."""
    if (
        options.keys() - {"cwd"}
        or threading.current_thread() is not threading.main_thread()
        or _start_up_settings(env) != _start_up_settings(os.environ)
        or (args and args[0] in OWN_PROCESS)
    ):
        return run_process(env, *args, check=check, timeout=timeout, **options)
    arguments, started = list(map(str, args)), time.monotonic()
    with _captured("stdout", 1) as stdout, _captured("stderr", 2) as stderr, _as_new_process(env, **options):
        try:
            status = main(arguments)
        except SystemExit as ending:
            status = ending.code or 0
    assert time.monotonic() - started < timeout
    done = subprocess.CompletedProcess(arguments, status, *stdout, *stderr)
    return (
        done if logs_errors else _checked(done, check)
    )  # Scrapy logs a pipeline's error with its traceback.


def run_process(env, *args, check=False, timeout=300, **options):
    command = [sys.executable, "-m", "blogspider", *map(str, args)]
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=timeout, **options)
    return _checked(done, check)


def start_fork_server():
    """Before any pool does, so that every worker of the session starts with everything loaded."""
    multiprocessing.set_forkserver_preload(["tests.support.preloaded"])
    with chdir(ROOT):
        multiprocessing.forkserver.ensure_running()


def _checked(done, check):
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def _start_up_settings(env):
    found = {name: value for name, value in env.items() if name.startswith(START_UP_VARIABLES)}
    return found | {"PYTHONSAFEPATH": "", "HF_HUB_DISABLE_TELEMETRY": ""}  # The product sets these itself.


@contextmanager
def _captured(name, descriptor):
    """Yields a list, which afterwards holds what this process and its children wrote to the stream."""
    text, saved = [], os.dup(descriptor)
    errors = "backslashreplace" if name == "stderr" else "strict"
    with tempfile.TemporaryFile() as file:
        os.dup2(file.fileno(), descriptor)
        stream = open(descriptor, "w", 1, "utf-8", errors, closefd=False)  # noqa: SIM115 (a logger may keep it)
        try:
            with mock.patch.object(sys, name, stream):
                yield text
        finally:
            stream.flush()
            os.dup2(saved, descriptor)
            os.close(saved)
        file.seek(0)
        text.append(file.read().decode().replace("\r\n", "\n").replace("\r", "\n"))


@contextmanager
def _as_new_process(env, cwd="."):
    _forget()
    with ExitStack() as stack:
        stack.callback(_forget)
        stack.enter_context(mock.patch.dict(os.environ, {k: str(v) for k, v in env.items()}, clear=True))
        stack.enter_context(chdir(cwd))
        stack.enter_context(mock.patch.object(sys, "path", list(sys.path)))
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        # Scrapy takes over the root logger and the warnings, which pytest has set up in its own way.
        stack.enter_context(mock.patch.object(logging.root, "handlers", []))
        stack.callback(logging.root.setLevel, logging.root.level)
        stack.enter_context(warnings.catch_warnings())
        stack.callback(logging.captureWarnings, False)
        for hidden_by_default in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden_by_default)
        yield


def _forget():
    for module, name, method in PER_PROCESS:
        if (kept := getattr(sys.modules.get(module), name, None)) is not None:
            getattr(kept, method)()
