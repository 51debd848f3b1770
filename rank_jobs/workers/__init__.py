"""Where the partitions of a rank job run: on this machine's cores, or on Dask."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing

import msgspec

from blogspider.config import Positive, read_settings
from blogspider.errors import BadInput
from rank_jobs.workers.base import IN_PROCESS, Held, RankWorkers
from rank_jobs.workers.local import LocalWorkers, in_own_process
from rank_jobs.workers.partitions import partitioned

__all__ = [
    "IN_PROCESS",
    "Held",
    "LocalWorkers",
    "RankWorkers",
    "in_own_process",
    "open_workers",
    "partitioned",
]


class _Settings(msgspec.Struct):
    processes: Positive = min(os.cpu_count() or 1, 8)  # More would only wait for one engine.


def open_workers(environ: Mapping[str, str] = os.environ) -> AbstractContextManager[RankWorkers]:
    if not (address := environ.get("DASK_SCHEDULER_ADDRESS", "").strip()):
        return closing(LocalWorkers(read_settings(_Settings, "BLOGSPIDER_RANK_", environ).processes))
    try:
        from rank_jobs.workers.cluster import DaskWorkers
    except ModuleNotFoundError:
        raise BadInput(
            "DASK_SCHEDULER_ADDRESS is set, but Dask is not installed. "
            "Unset it, or run this in the checkout: pip install '.[cluster]'"
        ) from None
    return closing(DaskWorkers(address))
