"""How advice must spell `blogspider`, so that it works as typed and reaches the same collection."""

import os
import shlex
import shutil
import sys
from pathlib import Path

OVERRIDE = "BLOGSPIDER_INVOCATION"  # `demo` sets it for the command that it runs.


def invocation() -> str:
    if given := os.environ.get(OVERRIDE):
        return given
    script = Path(sys.executable).with_name("blogspider")
    program = [str(script)] if script.exists() else [sys.executable, "-m", "blogspider"]
    if shutil.which("blogspider") == str(script):
        program = ["blogspider"]
    settings = [
        f"{name}={shlex.quote(value)}"
        for name in ("BLOGSPIDER_HOME", "BLOGSPIDER_INDEX_PREFIX")
        if (value := os.environ.get(name))
    ]
    return " ".join([*settings, shlex.join(program)])
