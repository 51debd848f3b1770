"""Which rules made the stored evidence. After an upgrade they are others, and it is made again."""

import hashlib
from functools import cache
from pathlib import Path

import rank_jobs
from blogspider import model, text


@cache
def rules_digest() -> str:
    """The code itself is hashed, since a version number is raised only by someone who remembers to."""
    digest = hashlib.sha256()
    for package in (rank_jobs, model, text):
        for source in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()
