"""A home's local node: started on demand, kept up between commands, and never another home's."""

import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil
from filelock import FileLock

from blogspider.engine import account, health, process
from blogspider.engine.install import install
from blogspider.errors import BlogspiderError, DiskFull, EngineUnavailable
from blogspider.events import Stage, tell
from blogspider.index.clients import PROBE_SECONDS, Client
from blogspider.terminal import say

START_SECONDS = 300
RECORD_VERSION = 1
FULL_DISK_BYTES = 10_000_000


class Record(msgspec.Struct, kw_only=True):
    """What a home remembers of its node. Only the home's owner can read it."""

    version: int = RECORD_VERSION
    id: str = msgspec.field(default_factory=lambda: secrets.token_hex(8))
    outside: bool = False  # The node's files are in the system folder, as it cannot enter the home.
    pid: int = 0
    http_port: int = 0
    password: str = ""
    ready: bool = False

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.http_port}"

    @property
    def login(self) -> str:
        return f"blogspider:{self.password}"

    @property
    def url_with_login(self) -> str:
        return self.url.replace("//", f"//{self.login}@")

    @property
    def cluster_name(self) -> str:
        return f"blogspider-{self.id}"


class LocalNode:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.log = home / "engine" / "engine.log"
        self._record_file = home / "engine" / "node.json"

    def has_been_started(self) -> bool:
        return self._record_file.exists()

    def record(self) -> Record | None:
        try:
            record = msgspec.json.decode(self._record_file.read_bytes(), type=Record)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise BlogspiderError(
                f"{self._record_file} is damaged. Delete it, then run: blogspider reindex"
            ) from None
        if record.version != RECORD_VERSION:
            raise BlogspiderError(f"{self._record_file} was written by another version of blogspider.")
        return record

    def folder(self, record: Record) -> Path:
        return (
            account.SYSTEM_FOLDER / "nodes" / record.id if record.outside else self.home / "engine" / "node"
        )

    def running(self, record: Record) -> psutil.Process | None:
        """This home's node, even if the home has moved since it started."""
        home = process.home_of(record.pid)
        if home is None or (home.resolve() != self.home and _still_owns(home, record.pid)):
            return None
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(record.pid)
        return None

    def reason_to_restart(self, record: Record) -> str | None:
        if not self.running(record):
            return None
        if process.home_of(record.pid) != self.home:
            return "The home has moved since its engine started."
        if not process.is_private(record.pid):
            return "The local engine was started by an earlier version, and asks for no password."
        return None

    def original_home(self, record: Record) -> Path | None:
        """If this home is a copy of one whose node's files are outside it, that home."""
        if not record.outside or not (owner := self.folder(record) / "home").exists():
            return None
        home = Path(owner.read_text("utf-8")).resolve()  # A move may have left a link there.
        theirs = LocalNode(home).record() if home != self.home else None
        return home if theirs and theirs.id == record.id else None

    def start(self) -> str:
        """Start the node unless it is running, and return its address, which holds its password."""
        return self._started().url_with_login

    def connect(self, timeout: float) -> Client:
        """Start the node unless it is running, and return its client."""
        record = self._started()
        health.recover(self._client(record, health.RECOVERY_SECONDS))
        return self._client(record, timeout)

    def _started(self) -> Record:
        with self._lock():
            record = self._claim()
            if (reason := self.reason_to_restart(record)) and (node := self.running(record)):
                say(reason)
                process.stop(node)
            if not self.running(record):
                self._launch(record)
            elif not record.ready:  # The command that launched it was interrupted.
                self._await(record, lambda: self.running(record) is not None)
            return record

    def stop(self) -> bool:
        """Stop the node. Return whether it was running."""
        if not self.has_been_started():
            return self._stop_strays()
        with self._lock():
            if (record := self.record()) and (node := self.running(record)):
                process.stop(node)
                return True
            return self._stop_strays()

    def _client(self, record: Record, timeout: float) -> Client:
        from blogspider.index.clients.local import LocalClient  # Slow to import.

        return LocalClient(self._checks(record), record.url_with_login, timeout)

    def _checks(self, record: Record) -> "_Checks":
        return _Checks(self, record.pid, self.folder(record))

    def _lock(self) -> FileLock:
        folder = account.make_folder(self._record_file.parent, account.passage_mode())
        account.close_to_others(folder, account.passage_mode())
        for name in ("node.json", "lock", "engine.log", "engine.previous.log"):
            account.close_to_others(folder / name)
        return FileLock(folder / "lock", mode=0o600)

    def _claim(self) -> Record:
        """The record of a node whose files are this home's alone."""
        record = self.record()
        if record and (original := self.original_home(record)):
            say(f"This home is a copy of {original}, which keeps the index. Rebuild it: blogspider reindex")
            record = None
        elif record and record.ready and not (self.folder(record) / "data").exists():
            say(f"The index in {self.folder(record)} is gone. Rebuild it: blogspider reindex")
            record = None
        record = record or Record()
        if record.outside:
            self._sign(record)  # The home may have moved.
        return record

    def _sign(self, record: Record) -> None:
        _replace(account.make_folder(self.folder(record), account.passage_mode()) / "home", bytes(self.home))

    def _move_outside(self, record: Record) -> None:
        """A home that has moved to a private place brings its data along. A crash loses none."""
        inside = self.folder(record)
        record.outside = True
        self._sign(record)
        if (inside / "data").exists():
            shutil.copytree(inside / "data", self.folder(record) / "data", dirs_exist_ok=True)
        self._save(record)
        shutil.rmtree(inside, ignore_errors=True)

    def _launch(self, record: Record) -> None:
        self._checks(record).require_room()
        installation = install()
        self._stop_strays()
        tell(Stage("engine"))
        if not (record.outside or account.engine_can_enter(self._record_file.parent)):
            self._move_outside(record)
        # The same port and password as last time, so that a running crawl or server finds a restarted node.
        port = process.free_port(record.http_port)
        # A program that has taken the port may have been sent the password.
        if port != record.http_port or not record.password:
            record.http_port, record.password = port, secrets.token_urlsafe(32)
        settings = {
            "cluster.name": record.cluster_name,
            "node.name": "local",
            "discovery.type": "single-node",
            "http.port": record.http_port,
        }
        self._save(record)  # Before any files exist, so that a failed start leaves none unaccounted for.
        with suppress(FileNotFoundError):
            self.log.replace(self.log.with_suffix(".previous.log"))
        child = process.launch(installation, self.folder(record), settings, self.log, self.home, record.login)
        record.pid, record.ready = child.pid, False
        self._save(record)
        self._await(record, lambda: child.poll() is None)
        child.returncode = 0  # It is meant to outlive us; Popen would warn of that.

    def _await(self, record: Record, alive: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        client = self._client(record, PROBE_SECONDS)
        while not health.is_ready(client, record.cluster_name):
            if not alive():
                raise self._failure(process.failure(self.log))
            if time.monotonic() > deadline:
                self._stop_strays()
                raise self._failure(f"it was not ready after {START_SECONDS} seconds")
            time.sleep(0.1)
        record.ready = True
        self._save(record)

    def _failure(self, cause: str) -> EngineUnavailable:
        return EngineUnavailable(f"The local engine did not start: {cause}\nIts log is {self.log}")

    def _stop_strays(self) -> bool:
        """Stop nodes of this home that it has no record of, as when it was deleted while one ran."""
        strays = process.started_for(self.home)
        for stray in strays:
            process.stop(stray)
        return bool(strays)

    def _save(self, record: Record) -> None:
        _replace(self._record_file, msgspec.json.encode(record))


class _Checks(NamedTuple):
    """What a client looks at before it sends the node anything."""

    node: LocalNode
    pid: int
    folder: Path

    def listens_on(self, port: int) -> bool:
        if process.listens(self.pid, port):
            return True
        restarted = self.node.record()
        return restarted is not None and process.listens(restarted.pid, port)

    def require_room(self) -> None:
        with suppress(OSError):  # The folder is yet to be made, or has moved.
            if shutil.disk_usage(self.folder).free < FULL_DISK_BYTES:
                raise DiskFull(
                    f"The local engine is out of disk space in {self.folder}. "
                    "Free at least 500 MB on that disk, then try again."
                )


def _still_owns(home: Path, pid: int) -> bool:
    """Whether that home is still in place with this node, unlike one that has moved."""
    try:
        record = LocalNode(home).record()
    except (OSError, BlogspiderError):  # Another account's, or another version's.
        return True
    return record is not None and record.pid == pid


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".new")
    draft.unlink(missing_ok=True)
    with open(draft, "wb", opener=account.open_private) as file:
        file.write(content)
    draft.replace(path)
