"""An add-on that sets the process up for hundreds of requests, and thousands of items, a second."""

import gc
import logging
import resource
from contextlib import suppress

from scrapy.settings import Settings

OPEN_FILES = 10_000  # Most systems start with 256 or 1,024, and each request needs one.
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At Python's 700, a quarter of the time goes on looking for cycles.


class ProcessTuning:
    def update_settings(self, settings: Settings) -> None:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        # Scrapy filters in its handler, by when a record has been made of every request and item.
        logging.getLogger("scrapy").setLevel(settings["LOG_LEVEL"])
        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
