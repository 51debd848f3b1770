"""Which collection a repository belongs to. Workers share one, and a friend's is another."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from blogspider.index import bulk
from blogspider.index.store import Store

NAME = "collection"  # Of a file beside the archives, and of a lease that is never held.


def collections_of(folder: Path) -> set[str]:
    """None before format 3, and several if the folder has served several."""
    path = folder / NAME
    return set(path.read_text(errors="replace").split()) if path.is_file() else set()


def join(folder: Path, collections: Iterable[str]) -> None:
    if new := set(collections) - collections_of(folder):
        with (folder / NAME).open("a") as file:
            file.writelines(f"{each}\n" for each in new)


def join_live_collection(store: Store, folder: Path) -> None:
    """An engine that has lost its data takes the name back from the repository."""
    name = min(collections_of(folder), default=secrets.token_hex(12))
    store.write(
        [bulk.patch("leases", NAME, {}, initial={"machine": "", "pid": 0, "token": name, "expires": 0})]
    )
    join(folder, [each["token"] for each in store.get_many("leases", [NAME]).values()])
