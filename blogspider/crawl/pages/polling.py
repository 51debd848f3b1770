"""The cheap check of a refresh: the feed, or else the home page and the sitemaps."""

from blogspider.crawl.pages import changes
from blogspider.crawl.pages.fetching import download_of
from blogspider.crawl.plans import Download, Plan, query
from blogspider.crawl.turn import Turn, TurnOver
from blogspider.model.blog_state import BlogState
from blogspider.model.problems import FetchFailed
from blogspider.model.records import Fetched


def sources_are_unchanged(turn: Turn, state: BlogState) -> Plan[bool]:
    """The replies stay at hand, so nothing is asked for twice if there is more to do."""
    opening = turn.peek(Download(state.sources[0])) if state.sources else None
    was_confirmed = opening and isinstance(opening.outcome, Fetched) and opening.outcome.status == 304
    keys = state.sources[1:] if was_confirmed else state.sources
    sources = (yield from query(lambda storage: storage.pages(state.key, keys))) if keys else []
    if not state.sources or len(sources) < len(keys):
        return False
    for stored in sources:
        if stored.is_feed and stored.is_long_silent(turn.time):
            return False  # The blog may have gone on without it.
        download = download_of(stored, turn.time)
        yield from turn.request([download])
        if (reply := turn.peek(download)) is None:
            raise TurnOver(download)
        if isinstance(reply.outcome, FetchFailed):
            if stored.parsed or reply.reason != stored.problem:
                return False
            continue  # It never worked.
        same = changes.without_reading(stored, reply.outcome, is_listed=False)
        if same is None or same.failures or same.location != stored.location:
            return False
        if download_of(same, turn.time) != download:  # A new deployment often changes only the ETag.
            turn.writes.append(same)
    return True
