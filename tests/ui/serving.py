"""The real server on a free loopback port."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from tempfile import TemporaryFile

KEY = "the-owners-key-in-tests"
OWNER = {"authorization": f"Bearer {KEY}"}


@contextmanager
def serving(env, *options):
    """Run `blogspider serve` and give its address. It must stop cleanly, and never show a traceback."""
    command = [sys.executable, "-m", "blogspider", "serve", "--port", "0", *options]
    with TemporaryFile("w+") as log:
        with subprocess.Popen(
            command, env={"BLOGSPIDER_OWNER_KEY": KEY} | env, stdout=subprocess.PIPE, stderr=log, text=True
        ) as server:
            try:
                if found := re.search(r"http://\S+", server.stdout.readline()):
                    yield found[0]
            finally:
                server.send_signal(signal.SIGINT)
        log.seek(0)
        printed = log.read()
    assert found and server.returncode == 0 and "Traceback" not in printed, printed
