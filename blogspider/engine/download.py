"""Download and unpack the pinned OpenSearch package: `python -m blogspider.engine.download FOLDER`.

This is a process of its own because the conda client's threads can crash an interpreter as it exits.
"""

import asyncio
import hashlib
import os
import sys
from pathlib import Path

from rattler import Channel, Client, package_streaming
from tqdm import tqdm

from blogspider.engine.install import PACKAGE, PACKAGE_BYTES, PACKAGE_SHA256, VERSION


def obtain(folder: Path) -> Path:
    """The package, from the file, the address or the mirror that the user named, or else from conda-forge."""
    source = os.environ.get("BLOGSPIDER_ENGINE_SOURCE", "").strip() or Channel("conda-forge").base_url
    if "://" not in source:
        return Path(source).expanduser()
    url = source if source.endswith(".conda") else f"{source.rstrip('/')}/noarch/{PACKAGE}"
    return fetch(url, folder / PACKAGE)


def fetch(url: str, archive: Path) -> Path:
    with (
        archive.open("wb") as file,
        tqdm.wrapattr(
            file,
            "write",
            total=PACKAGE_BYTES,
            bytes=False,
            unit="B",
            unit_scale=True,
            desc=f"Downloading OpenSearch {VERSION}",
            mininterval=0.2 if sys.stderr.isatty() else 10,
        ) as counted,
    ):
        asyncio.run(package_streaming.download_to_writer(Client.default_client(timeout=3600), url, counted))
    return archive


def unpack(archive: Path, folder: Path) -> None:
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != PACKAGE_SHA256:
            raise ValueError("the package does not have the pinned SHA-256 hash")
    package_streaming.extract(archive, folder)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    try:
        unpack(obtain(target), target)
    except BaseException as error:  # The client's errors share no base class. The parent reports this one.
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
