"""A blog search engine: which blogs are really about this topic?"""

import os

__version__ = "0.2.0"

# aiohttp reads this on import. Its C parser refuses a repeated Content-Length, and bytes after the body.
os.environ.setdefault("AIOHTTP_NO_EXTENSIONS", "1")
