"""The cheap check of a refresh: the feed, or else the home page and the sitemaps."""

from msgspec.structs import replace

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.fetching import download_of
from blogspider.crawl.pages.stored_page import SILENCE_TRUSTED
from blogspider.crawl.plans import Download, Plan, query
from blogspider.crawl.turn import Turn, TurnOver
from blogspider.model.answers import max_age
from blogspider.model.blog_state import BlogState
from blogspider.model.clock import parse_iso
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched


def poll_sources(turn: Turn, state: BlogState) -> Plan[BlogState | None]:
    """None if any has changed. The replies stay at hand, so nothing is then asked for twice."""
    opening = turn.peek(Download(state.sources[0])) if state.sources else None
    answer = opening.outcome if opening else None
    # Most polls end here, with no page read from storage.
    was_confirmed = (
        isinstance(answer, Fetched) and answer.status == 304 and max_age(answer) <= state.min_interval
    )
    min_interval = state.min_interval if was_confirmed else 0
    keys = state.sources[1:] if was_confirmed else state.sources
    sources = (yield from query(lambda storage: storage.pages(state.key, keys))) if keys else []
    if not state.sources or len(sources) < len(keys):
        return None
    for stored in sources:
        if stored.is_feed and stored.is_long_silent(turn.time):
            return None  # The blog may have gone on without it.
        never_worked = not (stored.parsed or stored.target or stored.key == stored.blog)
        if never_worked and abs(turn.now - parse_iso(stored.checked_at)) < SILENCE_TRUSTED:
            continue  # A feed that the home page names in vain. It is also tried whenever that changes.
        download = download_of(stored, turn.time)
        yield from turn.request([download])
        if (reply := turn.peek(download)) is None:
            raise TurnOver(download)
        if isinstance(reply.outcome, FetchFailed):
            if stored.parsed or reply.reason != stored.problem:
                return None
            turn.writes.append(replace(stored, checked_at=turn.time))
            continue
        same = changes.without_reading(stored, reply.outcome, is_listed=False)
        if same is None or same.failures or same.location != stored.location:
            return None
        if never_worked or download_of(same, turn.time) != download or same.max_age != stored.max_age:
            turn.writes.append(same)  # A new deployment often changes only the ETag.
        min_interval = max(min_interval, same.min_interval())
    return replace(state, min_interval=min_interval)
