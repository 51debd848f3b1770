"""Tasks on a Dask cluster. Dask makes again whatever a lost worker held or was working on."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from io import BufferedReader, BytesIO
from typing import Any

import numpy as np
import zstandard
from distributed import Client, KilledWorker
from numpy.typing import NDArray

from blogspider import __version__
from blogspider.errors import BlogspiderError
from rank_jobs.workers.base import A, B, Held, RankWorkers

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60  # A cluster that scales on demand may have none yet.

_Packed = NDArray[np.uint8]  # Dask sends an array without copying it, unlike bytes.


class DaskWorkers(RankWorkers):
    def __init__(self, address: str) -> None:
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise BlogspiderError(
                f"No Dask scheduler answers at {address}. Start it, or unset DASK_SCHEDULER_ADDRESS."
            ) from None
        try:
            self._client.wait_for_workers(1, FIRST_WORKER_SECONDS)
        except TimeoutError:
            self.close()
            raise BlogspiderError(f"The Dask scheduler has no workers. Run: dask worker {address}") from None
        for worker, found in self._client.run(_version, on_error="return").items():
            if found != __version__:
                self.close()
                raise BlogspiderError(f"The Dask worker {worker} needs blogspider {__version__} installed.")

    def map(self, task: Callable[[A], B], items: Sequence[A | Held[A]]) -> Iterator[B]:
        futures = deque(self._submit(task, items))
        try:
            while futures:
                yield _unpack(futures.popleft().result())
        except KilledWorker:
            raise BlogspiderError("The Dask workers keep being killed, perhaps for lack of memory.") from None
        except CancelledError:
            raise BlogspiderError("The Dask scheduler was lost, or cancelled the job. Rank again.") from None

    def hold(self, task: Callable[[A], B], items: Sequence[A]) -> list[Held[B]]:
        return [Held(future) for future in self._submit(task, items)]

    def close(self) -> None:
        self._client.close()

    def _submit(self, task: Callable[[A], B], items: Sequence[A | Held[A]]) -> list[Any]:
        """Unlike scattered data, a task's arguments stay with the scheduler, and so outlast any worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = self._client.submit(_unpack, _pack(task), pure=False)
        inputs = (item.handle if isinstance(item, Held) else _pack(item) for item in items)
        return [
            self._client.submit(_run, shared, item, pure=False, priority=-place)
            for place, item in enumerate(inputs)
        ]


def _version() -> str:
    return __version__


def _run(task: Callable[[A], B], item: _Packed) -> _Packed:
    return _pack(task(_unpack(item)))


def _pack(value: object) -> _Packed:
    """It takes a fraction of the memory, and Dask knows its size when it decides what to move to disk."""
    packed = BytesIO()
    with zstandard.ZstdCompressor(level=1).stream_writer(packed, closefd=False) as stream:
        pickle.dump(value, stream, pickle.HIGHEST_PROTOCOL)  # As a stream, so that no whole copy is made.
    return np.frombuffer(packed.getbuffer(), np.uint8)


def _unpack(packed: _Packed) -> Any:
    return pickle.load(BufferedReader(zstandard.ZstdDecompressor().stream_reader(packed.data)))
