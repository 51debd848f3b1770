"""`make run`, with a stand-in for the installed command that prints its arguments."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TRAP = "$(shell touch trap)`touch trap`;*"


@pytest.mark.parametrize(
    ("variables", "arguments"),
    [
        ([], ["discover"]),
        (["TOPIC=기계 학습", "ARGS=--from 'my list'"], ["discover", "--from", "my list", "--", "기계 학습"]),
        ([f"TOPIC={TRAP}", f"ARGS='{TRAP}' a&b"], ["discover", TRAP, "a&b", "--", TRAP]),
        (
            ["SEEDS=a.example/?p=1&q=$x *", "ARGS=--depth 0"],
            ["run", "--depth", "0", "--", "a.example/?p=1&q=$x", "*"],
        ),
        (["SEEDS=my blogs.opml"], ["run", "--", "my blogs.opml"]),
    ],
)
def test_what_is_typed_reaches_the_command_as_text(tmp_path, variables, arguments):
    shutil.copy(Path(__file__).parents[2] / "Makefile", tmp_path)
    programs = tmp_path / ".venv" / "bin"
    programs.mkdir(parents=True)
    (programs / "python").symlink_to(sys.executable)
    (programs / "blogspider").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (programs / "blogspider").chmod(0o755)
    for name in ("my blogs.opml", "requirements.txt", "pyproject.toml", ".venv/bin/pip", ".venv/installed"):
        (tmp_path / name).touch()
    outside_make = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        ["make", "run", *variables], cwd=tmp_path, env=outside_make, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == arguments, done.stderr
    assert not (tmp_path / "trap").exists()
