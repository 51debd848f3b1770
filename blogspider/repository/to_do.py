"""What must still be done for a verdict if a command is killed: one small file for each entry.

A command adds its entries before it changes anything, and holds a lock on each until it ticks it off. So an
entry that can be locked has lost its owner, and is for the next command to finish.
"""

import fcntl
import secrets
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from enum import StrEnum
from pathlib import Path


class Chore(StrEnum):
    SHOW = "show"  # Lists the keys of the blogs whose verdict may not show yet.
    ERASE = "erase"  # Lists the removals that its owner's writes respect. Any other is still to be erased.


class ToDoList(ExitStack):
    """The entries that this command owns. Leaving it gives up those that are not ticked off."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._entries: dict[Chore, dict[Path, set[str]]] = {chore: {} for chore in Chore}

    def add(self, chore: Chore, lines: Iterable[str] = ()) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path, listed = self.folder / f"{chore}-{secrets.token_hex(4)}.pending", set(lines)
        file = self.enter_context((draft := path.with_suffix(".draft")).open("w", encoding="utf-8"))
        fcntl.flock(file, fcntl.LOCK_EX)
        file.writelines(f"{line}\n" for line in listed)
        file.flush()
        self._entries[chore][draft.rename(path)] = listed

    def adopt(self, *chores: Chore) -> bool:
        """Take over the entries that have no owner. Returns whether there is anything to do."""
        for chore in chores:
            for path in set(self.folder.glob(f"{chore}-*.pending")) - self._entries[chore].keys():
                with suppress(BlockingIOError, FileNotFoundError):
                    file = self.enter_context(path.open("r+", encoding="utf-8", errors="replace"))
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._entries[chore][path] = set(file.read().splitlines())
        return any(self._entries.values())

    def entries(self, chore: Chore) -> list[set[str]]:
        return list(self._entries[chore].values())

    def tick_off(self, chore: Chore) -> None:
        while self._entries[chore]:
            self._entries[chore].popitem()[0].unlink(missing_ok=True)
