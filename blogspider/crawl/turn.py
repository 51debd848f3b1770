"""One turn of a visit: hands out a few steps at a time, takes their answers, and ends when time is up."""

import asyncio
import math
import time
from collections import deque

from blogspider.crawl.open_blog import PAUSE
from blogspider.crawl.queue.visit import Visit
from blogspider.crawl.route import Route
from blogspider.crawl.steps import Reply, Step
from blogspider.model.problems import FetchFailed

FIRST_TURN_SECONDS = 20  # Each lasts twice as long as the last, so a blog is composed only a few times.
LONGEST_TURN_SECONDS = 600
UNPACED_FACTOR = 4  # With no pause between requests, the processor is what is scarce.
FAILURES_IN_A_ROW = 20  # Then the site is taken to be down, and is left alone.


class Turn:
    def __init__(self, visit: Visit, route: Route, width: int, *, is_paced: bool) -> None:
        """`width` steps are out at once."""
        self.visit = visit
        self.route = route
        self.outstanding: dict[str, Step] = {}
        self.is_over = False
        self._width = width
        self._plan = route.steps()
        self._waiting: deque[Step] = deque()
        self._advancing = asyncio.Lock()
        self._has_fetched = self._is_abandoned = False
        self._began = time.monotonic()
        seconds = FIRST_TURN_SECONDS * 2 ** min(visit.turn - 1, 10) * (1 if is_paced else UNPACED_FACTOR)
        self._ends = self._began + min(seconds, LONGEST_TURN_SECONDS) if visit.turn else math.inf

    @property
    def next_step(self) -> Step | None:
        """Once the turn is over: the step that the next one starts with, or None if the visit is done."""
        return self._waiting[0] if self._waiting else None

    @property
    def interrupted_step(self) -> Step:
        return next(iter(self.outstanding.values()), None) or self.next_step or self.visit.first_step

    def abandon(self) -> bool:
        """False if another callback has already done so."""
        was_abandoned, self._is_abandoned, self.is_over = self._is_abandoned, True, True
        self._waiting.clear()
        return not was_abandoned

    async def receive(self, step: Step, reply: Reply) -> None:
        failure = reply.outcome if isinstance(reply.outcome, FetchFailed) else None
        self.visit.failures_in_a_row = self.visit.failures_in_a_row + failure.may_pass if failure else 0
        if step.url in self.outstanding:
            await self._pass_on(step, reply)
            del self.outstanding[step.url]
        else:  # The request that opened the turn. The plan asks for it in due course.
            self.route.in_hand[step.key] = (step, reply)

    async def advance(self) -> list[Step] | None:
        """The steps to request now. One caller gets None, when the turn has ended."""
        async with self._advancing:
            ready: list[Step] = []
            while not self.is_over and len(self.outstanding) < self._width:
                if not self._waiting:
                    if self.outstanding:
                        break
                    if not await self._plan_further():
                        self._end()
                        return None
                elif reply := self._reply_at_hand(self._waiting[0]):
                    await self._pass_on(self._waiting.popleft(), reply)
                elif self._is_time_up(self._waiting[0]):
                    if self.outstanding:
                        break
                    self._end()
                    return None
                else:
                    ready.append(step := self._waiting.popleft())
                    self.outstanding[step.url], self._has_fetched = step, True
            return ready

    def requests_left(self) -> int:
        return len(self._waiting) + self.route.addresses_waiting()

    async def _plan_further(self) -> bool:
        steps = await anext(self._plan, None)
        if steps is PAUSE and (self._has_fetched or not self.visit.turn):
            self._ends, self._has_fetched = 0, True
        self._waiting.extend({step.url: step for step in steps or ()}.values())
        return steps is not None

    async def _pass_on(self, step: Step, reply: Reply) -> None:
        if further := await self.route.record(step, reply):
            self._waiting.appendleft(further)

    def _reply_at_hand(self, step: Step) -> Reply | None:
        asked, reply = self.route.in_hand.get(step.key, (None, None))
        if asked and asked.follow == step.follow and (step.follow == "same page" or asked.url == step.url):
            del self.route.in_hand[step.key]
            return reply
        return Reply(FetchFailed("site_down")) if self.visit.failures_in_a_row >= FAILURES_IN_A_ROW else None

    def _is_time_up(self, step: Step) -> bool:
        return self._has_fetched and time.monotonic() > self._ends and self.route.may_pause_before(step)

    def _end(self) -> None:
        self.is_over = True
        self.visit.seconds += time.monotonic() - self._began
