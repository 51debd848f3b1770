"""Taking turns at a site. Scrapy's download slots add the pause that a platform's blogs share."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from blogspider.fetch.failures import FetchFailed

LONGEST_WAIT = 120  # Seconds. A site that asks for more is left for a later refresh.


class Gate:
    """Lets a few requests through at a time, and none while the site has asked for a pause."""

    def __init__(self, width: int) -> None:
        self._places = asyncio.Semaphore(width)
        self._single_file = asyncio.Lock()
        self._opens_at = 0.0
        self._last_turn_ended = 0.0

    def hold(self, seconds: float) -> None:
        self._opens_at = max(self._opens_at, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self, crawl_delay: float = 0) -> AsyncIterator[None]:
        async with self._single_file if crawl_delay else self._places:
            self._opens_at = max(self._opens_at, self._last_turn_ended + crawl_delay)
            while (wait := self._opens_at - time.monotonic()) > 0:
                if wait > LONGEST_WAIT:
                    raise FetchFailed("slow_down", f"in {wait:,.0f} s", wait=wait)
                await asyncio.sleep(wait)
            try:
                yield
            finally:
                self._last_turn_ended = time.monotonic()
