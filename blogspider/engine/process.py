"""The Java process of one OpenSearch node: its command line, its start and its end."""

import hashlib
import json
import os
import random
import re
import shlex
import shutil
import socket
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil
from urllib3.util import make_headers

from blogspider.engine import account
from blogspider.engine.install import Installation
from blogspider.errors import BadInput

# Below the ports that systems lend to outgoing connections, so a node can have its own again later.
PORTS = range(20_000, 32_000)
STOP_SECONDS = 60
TCP_LISTEN = "0A"  # As /proc/net/tcp writes that state.
PLUGIN = Path(__file__).with_name("plugin")
HOME_OPTION = "-Dblogspider.home="
PRIVATE_OPTION = "-Dblogspider.private=true"

SETTINGS = {
    "network.host": "127.0.0.1",
    # The defaults are percentages, which would stop a large disk with plenty of room left.
    "cluster.routing.allocation.disk.watermark.low": "500mb",
    "cluster.routing.allocation.disk.watermark.high": "300mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
    "monitor.fs.health.refresh_interval": "10s",  # How soon it notices that a full disk has room again.
    # This collector leaves garbage in place until the heap is full, which is no reason to refuse work.
    "indices.breaker.total.use_real_memory": "false",
    "search.concurrent_segment_search.mode": "none",
}

JAVA_OPTIONS = [
    "-XX:+UseSerialGC",  # No background threads to compete with the crawler for a small machine's cores.
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "--enable-native-access=ALL-UNNAMED",
    # What OpenSearch's own launcher passes.
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
]

# On few cores, Java's optimising compiler competes with the work that it is to speed up. With less inlining
# it pays off after some 2,000 searches instead of 5,000, and hardly slows a crawl.
FEW_CORES = 4
LESS_INLINING = [
    *("-XX:MaxInlineLevel=4", "-XX:FreqInlineSize=60", "-XX:InlineSmallCode=600"),
    *("-XX:LoopUnrollLimit=0", "-XX:LoopOptsCount=5"),
    *("-XX:Tier4InvocationThreshold=2000", "-XX:Tier4CompileThreshold=6000"),
]

LOGGING = """\
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = [%d{ISO8601}][%p][%c{1.}] %m%n
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
logger.node.name = org.opensearch.node.Node
logger.node.level = info
"""


def free_port(preferred: int = 0) -> int:
    port = preferred or random.choice(PORTS)
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", port))
            return port
        port = random.choice(PORTS)


def launch(
    installation: Installation,
    folder: Path,
    settings: Mapping[str, object],
    log: Path,
    home: Path | None = None,
    login: str = "",
) -> "subprocess.Popen[bytes]":
    """Start a node that keeps its files in `folder` and outlives this process. `home` shows in `ps`.

    With a `login`, which is user:password, it answers no one else and cannot join a cluster.
    """
    _lay_out(installation, folder, {**SETTINGS, **settings}, login)
    command = [
        str(installation.java),
        *_heap_options(),
        *JAVA_OPTIONS,
        *(LESS_INLINING if (os.cpu_count() or 1) <= FEW_CORES else []),
        *_users_options(),
        f"-javaagent:{installation.opensearch}/agent/opensearch-agent.jar",
        f"-Djava.io.tmpdir={folder}/tmp",
        f"-XX:ErrorFile={folder}/logs/crash-%p.log",
        f"-Dopensearch.path.home={folder}/opensearch",
        f"-Dopensearch.path.conf={folder}/config",
        *([f"{HOME_OPTION}{home}"] if home else []),
        *([PRIVATE_OPTION] if login else []),
        *("-cp", f"{installation.opensearch}/lib/*", "org.opensearch.bootstrap.OpenSearch"),
    ]
    engine_id = account.ENGINE_ID if account.is_root() else None
    with open(log, "wb", opener=account.open_private) as output:
        return subprocess.Popen(
            command,
            cwd=folder / "tmp",
            env={"LC_ALL": "C.UTF-8"},  # None of the user's variables: they may hold credentials.
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            user=engine_id,
            group=engine_id,
            extra_groups=[] if account.is_root() else None,
        )


def home_of(pid: int) -> Path | None:
    """The home that this node was started for. None if it has ended: the id may be another program's now."""
    homes = (option.removeprefix(HOME_OPTION) for option in _options(pid) if option.startswith(HOME_OPTION))
    return next(map(Path, homes), None)


def is_private(pid: int) -> bool:
    return PRIVATE_OPTION in _options(pid)


def listens(pid: int, port: int) -> bool:
    """Whether that process is a node of this account's, and holds this port."""
    engine_id = account.ENGINE_ID if account.is_root() else os.geteuid()
    try:
        node = psutil.Process(pid)
        if home_of(pid) is None or node.uids().effective != engine_id:
            return False
        sockets = node.net_connections("tcp")
    except psutil.AccessDenied:  # Root in a container sees a socket's user, but not its process.
        return listening_users(port) == {engine_id}
    except psutil.NoSuchProcess:
        return False
    return any(each.status == psutil.CONN_LISTEN and each.laddr[1] == port for each in sockets)


def listening_users(port: int) -> set[int]:
    tables = Path("/proc/net").glob("tcp*")
    rows = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    return {int(row[7]) for row in rows if row[1].endswith(f":{port:04X}") and row[3] == TCP_LISTEN}


def started_for(home: Path) -> list[psutil.Process]:
    return [process for process in psutil.process_iter() if home_of(process.pid) == home]


def stop(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        if not _ends(process):
            process.kill()
            _ends(process)


def failure(log: Path) -> str:
    """The line of the log that best explains why a node has ended."""
    lines = [line.strip() for line in log.read_text("utf-8", "replace").splitlines() if line.strip()]
    telling = [
        line for line in lines if re.search(r"\w(Exception|Error)\b[:\[]|^(Unrecognized|Invalid)", line)
    ]
    return (telling or lines or ["it was killed, perhaps for lack of memory"])[-1][:400]


def _ends(process: psutil.Process) -> bool:
    for _ in range(STOP_SECONDS * 10):
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
            return True
        # In a container with no init, nothing reaps it. Its files stay locked until its last thread ends.
        if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
            return True
    return False


def _options(pid: int) -> list[str]:
    with suppress(psutil.Error):
        return list(psutil.Process(pid).cmdline())
    return []


def _heap_options() -> list[str]:
    heap = os.environ.get("BLOGSPIDER_ENGINE_HEAP", "").strip() or "1g"
    if not (size := re.fullmatch(r"([1-9]\d*) ?([mg])b?", heap.lower())):
        raise BadInput(f"BLOGSPIDER_ENGINE_HEAP={heap} cannot be used: write a size such as 512m or 4g.")
    return [f"-Xms{size[1]}{size[2]}", f"-Xmx{size[1]}{size[2]}"]


def _users_options() -> list[str]:
    try:
        return shlex.split(os.environ.get("OPENSEARCH_JAVA_OPTS", ""))
    except ValueError as error:
        raise BadInput(f"OPENSEARCH_JAVA_OPTS cannot be used: {error}.") from None


def _lay_out(installation: Installation, folder: Path, settings: dict[str, object], login: str) -> None:
    parts = [folder / name for name in ("opensearch", "config", "data", "logs", "tmp")]
    opensearch, config, data, logs, tmp = parts
    for leftover in (opensearch, config, tmp):
        shutil.rmtree(leftover, ignore_errors=True)
    account.close_to_others(account.make_folder(folder, account.passage_mode()), account.passage_mode())
    for part in parts:
        part.mkdir(exist_ok=True)
        part.chmod(0o700)  # A copy or a restore may have opened it.
    # The installation is shared, so the node has a view of its own that adds the plugin.
    (opensearch / "modules").symlink_to(installation.opensearch / "modules")
    (opensearch / "plugins").mkdir()
    if login:
        shutil.copytree(PLUGIN, opensearch / "plugins" / "private-node")
        authorization = make_headers(basic_auth=login)["authorization"]
        (config / "authorization.sha256").write_bytes(hashlib.sha256(authorization.encode()).digest())
        settings["transport.type"] = "none"
    settings |= {"path.data": str(data), "path.logs": str(logs)}
    # JSON is YAML, and quotes any path rightly.
    (config / "opensearch.yml").write_text(json.dumps(settings, ensure_ascii=False), "utf-8")
    (config / "log4j2.properties").write_text(LOGGING, "utf-8")
    for part in parts:
        account.hand_over(part)
