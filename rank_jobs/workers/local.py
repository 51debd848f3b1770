"""Tasks on this machine's cores.

Tasks, inputs and results travel as temporary files. So results can wait without taking memory, and a
killed worker leaves no half message in a pipe.
"""

import pickle
import shutil
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from blogspider.errors import BlogspiderError
from blogspider.workers import ProcessPool, cause_of
from rank_jobs.workers.base import A, B, Held, RankWorkers

RANK_MODULES = ("rank_jobs.run",)
FEW_TASKS = 4  # Starting processes takes a second, which so few would not win back.
MOST_DEATHS = 3  # Of one task's workers. It is then the task that kills them.


class LocalWorkers(RankWorkers):
    """No process starts until there are enough tasks for it."""

    def __init__(self, processes: int, few_tasks: int = FEW_TASKS) -> None:
        self._processes, self._few_tasks = processes, few_tasks
        self._pool: ProcessPool | None = None
        self._folder: Path | None = None
        self._numbers = count()

    def map(self, task: Callable[[A], B], items: Sequence[A | Held[A]]) -> Iterator[B]:
        if self._runs_here(items):
            yield from super().map(task, items)
            return
        for file in self._result_files(task, items):
            yield _load(file)
            file.unlink()

    def hold(self, task: Callable[[A], B], items: Sequence[A]) -> list[Held[B]]:
        if self._runs_here(items):
            return super().hold(task, items)
        return [Held(file) for file in self._result_files(task, items)]

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _runs_here(self, items: Sequence[object]) -> bool:
        return len(items) <= self._few_tasks and not self._folder

    def _result_files(self, task: Callable[[A], B], items: Sequence[A | Held[A]]) -> Iterator[Path]:
        task_file = self._file_of(task)
        calls = [(task_file, self._file_of(item), self._new_file()) for item in items]
        pool = self._pool = self._pool or ProcessPool(self._processes, RANK_MODULES, self._folder)
        futures = deque(pool.submit(None, _run, *call) for call in calls)
        for call in calls:
            future, deaths = futures.popleft(), 0
            while (error := future.exception()) and cause_of(error) == "died":
                if (deaths := deaths + 1) == MOST_DEATHS:
                    raise BlogspiderError(
                        "The rank workers keep being killed, perhaps for lack of memory. "
                        "Set BLOGSPIDER_RANK_PROCESSES=1 and try again."
                    )
                future = pool.submit(None, _run, *call)
            yield future.result()

    def _file_of(self, value: object) -> Path:
        if isinstance(value, Held):
            return value.handle if isinstance(value.handle, Path) else self._file_of(value.handle)
        _save(value, file := self._new_file())
        return file

    def _new_file(self) -> Path:
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="blogspider-rank-"))
        return self._folder / str(next(self._numbers))


def in_own_process(task: Callable[[A], B], item: A) -> B:
    with closing(LocalWorkers(1, few_tasks=0)) as workers:
        (result,) = workers.map(task, [item])
    return result


def _run(task: Path, item: Path, result: Path) -> Path:
    _save(_load_task(task)(_load(item)), result)
    return result


def _save(value: object, file: Path) -> None:
    with file.open("wb") as stream:
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)


def _load(file: Path) -> Any:
    with file.open("rb") as stream:
        return pickle.load(stream)


_load_task = lru_cache(1)(_load)
