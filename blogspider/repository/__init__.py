"""The WARC files under the home folder, from which every index can be rebuilt."""

from pathlib import Path

from blogspider.config import Config

FORMAT = 1
# Extension fields on our records. Other WARC tools pass over them.
BLOG_FIELD = "Blogspider-Blog"
MOVED_FIELD = "Blogspider-Moved-To"
VERDICT_FIELD = "Blogspider-Verdict"
FORMAT_FIELD = "Blogspider-Format"
WITHDRAWN = "none"  # In place of a verdict.


def folder(config: Config) -> Path:
    return config.home / "repository"
