"""The topic job: TRank, its extension by topic share, and what is learned about terms."""

from rank_jobs.topics.job import Summary, rerank, run
from rank_jobs.topics.settings import Settings

__all__ = ["Settings", "Summary", "rerank", "run"]
