"""Lists of sites: the shipped whitelist, and the user's own whitelist or blocklist."""

import re
from collections.abc import Iterator, Sequence, Set
from importlib.resources import files
from pathlib import Path

import numpy as np

from blogspider.model.urls import site_of
from rank_jobs.link_farms.hostmap import Mask

USER_FILE = "whitelist.txt"  # In the data folder.


def shipped_whitelist() -> set[str]:
    lines = files("rank_jobs.link_farms").joinpath("whitelist.txt").read_text("utf-8").splitlines()
    return {line for line in lines if not line.startswith("#")}


def read_sites(path: Path) -> set[str]:
    """The site that each row names. A title or header names none that exists, so it does no harm."""
    return set(filter(None, _sites(path)))


def whitelist_of(home: Path) -> set[str]:
    path = home / USER_FILE
    return shipped_whitelist() | (read_sites(path) if path.exists() else set())


def listed_among(hosts: Sequence[str], sites: Set[str]) -> Mask:
    return np.fromiter((host.removeprefix("www.") in sites for host in hosts), bool, len(hosts))


def _sites(path: Path) -> Iterator[str]:
    from blogspider.tables import read_rows  # Slow to import, and most users have no list.

    for _, cells in read_rows(path):
        words = [word for cell in cells for word in cell.partition(" #")[0].split()]
        addresses = [word for word in words if re.search(r"\w\.[^\W\d]|\d\.\d+\.\d+\.\d", word)]
        # Only the first counts: the rest of a row is a remark, which may name any site.
        yield from map(site_of, (addresses or words)[:1])
