"""What a check's trouble says of a blog: that it has opted out, is sold, is down, or nothing."""

from blogspider.crawl.locating.probe import Probe
from blogspider.crawl.plans import Plan, query
from blogspider.crawl.walking.home_and_feed import HomeAndFeed
from blogspider.model.absence import BY_NAME, Absence, Stage, after_failure
from blogspider.model.blog_state import BlogState
from blogspider.text.spam_phrases import is_parked_or_touting

REPLACED = ("notice", "redirects_away")
ERRORS = ("server_error", "forbidden", "not_found", "redirect_loop", "robots_unreachable", "bad_reply")
# These also happen when our own connection is lost, or is held up by a hotel's login.
UNANSWERED = ("dns", "connection", "timeout", "certificate", "proxy", "private_address", "site_down")


def absence_after(state: BlogState, entrance: HomeAndFeed, probe: Probe, now: str) -> Plan[Absence | None]:
    if (trouble := entrance.false_move or entrance.home_trouble) is None:
        return None
    reason = trouble.failure.reason
    if reason == "robots" and trouble.failure.detail == BY_NAME:
        return after_failure(state.absence, now, Stage.OPTED_OUT)
    if entrance.are_open and not entrance.new_address:
        return None
    if reason in REPLACED:
        page = yield from probe.page_at(state.url)
        is_sold = page and is_parked_or_touting("\n".join([page.meta.title, *page.outline.lines]))
        return after_failure(state.absence, now, Stage.SOLD if is_sold else None)
    if reason in ERRORS or (reason in UNANSWERED and (yield from query(lambda s: s.others_answer(now)))):
        return after_failure(state.absence, now)
    return state.absence
