"""Keeps link farms, spam blogs and mirrors out of the results. See docs/spam-and-mirrors.md."""

from rank_jobs.trust.anchor_text import Anchors, Citation, anchors_by_blog
from rank_jobs.trust.job import Summary, citations, run

__all__ = ["Anchors", "Citation", "Summary", "anchors_by_blog", "citations", "run"]
