"""Signs that a site is a parked domain, or a doorway to gambling, pornography or piracy."""

from collections.abc import Sequence

from blogspider.text.spam_phrases import PARKED, SOLICITING, URGING
from rank_jobs.reasons import ground
from rank_jobs.signals import Signal
from rank_jobs.spam.parameters import DOORWAY


def doorway_signals(home: str, titles: Sequence[str], partly_read: bool) -> list[Signal]:
    """`home` is the blog's title, description and home page text."""
    found = [touting_titles(titles, partly_read)]
    if not _shows_posts(home, titles):
        found += [parked(home.lower()), touting_home(home.lower())]
    return sorted(filter(None, found), key=lambda signal: -signal.strength)[:1]


def parked(home: str) -> Signal | None:
    notice = PARKED.search(home)
    if not notice:
        return None
    return Signal("parked", DOORWAY.strength, [ground("parked", phrases=_quoted([notice[0][:200]]))])


def touting_home(home: str) -> Signal | None:
    phrases = SOLICITING.findall(home)
    if len(set(phrases)) < DOORWAY.fewest_phrases:
        return None
    phrases += URGING.findall(home)
    piled = min(
        DOORWAY.home_phrases(len(phrases)) + DOORWAY.home_share(sum(map(len, phrases)) / len(home)), 1
    )
    why = ground("touting_home", phrases=_quoted(phrases))
    return Signal("doorway", _strength(DOORWAY.home_named, piled), [why])


def touting_titles(titles: Sequence[str], partly_read: bool) -> Signal | None:
    touting = [found for title in titles if (found := SOLICITING.findall(title.lower()))]
    phrases = [phrase for found in touting for phrase in found]
    if (
        len(touting) < DOORWAY.fewest_titles
        or (share := DOORWAY.title_share(len(touting) / len(titles))) == 0
    ):
        return None
    piled = DOORWAY.phrases_a_title(len(phrases) / len(touting))
    if len(set(phrases)) < (DOORWAY.fewest_piled_phrases if piled == share == 1 else DOORWAY.fewest_phrases):
        return None
    why = ground("touting_titles", count=len(touting), posts=len(titles), phrases=_quoted(phrases))
    named = 0 if partly_read else DOORWAY.titles_named  # Its newest posts may be one series.
    return Signal("doorway", _strength(named, piled) * share, [why])


def _strength(named: float, piled: float) -> float:
    return named + (DOORWAY.strength - named) * piled


def _shows_posts(home: str, titles: Sequence[str]) -> bool:
    """A home page that lists the blog's posts may be quoting one."""
    return any(
        len(title.encode(errors="ignore")) >= DOORWAY.shortest_title and title in home for title in titles
    )


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in sorted(set(phrases))[:4])
