"""Keeps link farms, spam blogs and mirrors out of the results. See docs/spam-and-mirrors.md."""

from rank_jobs.trust.anchor_text import Citation
from rank_jobs.trust.job import Summary, citations, run

__all__ = ["Citation", "Summary", "citations", "run"]
