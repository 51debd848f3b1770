"""Signs that a site is a parked domain, or a doorway to gambling, pornography or piracy."""

from collections.abc import Sequence

from rank_jobs.reasons import ground
from rank_jobs.signals import Signal, ramp
from rank_jobs.spam.phrases import PARKED, SOLICITING, URGING

FEWEST_PHRASES = 3
FEWEST_TITLES = 3


def doorway_signals(home: str, titles: Sequence[str]) -> list[Signal]:
    """`home` is the blog's title, description and home page text."""
    found = [touting_titles(titles)]
    if not _shows_posts(home, titles):
        found += [parked(home.lower()), touting_home(home.lower())]
    return sorted(filter(None, found), key=lambda signal: -signal.strength)[:1]


def parked(home: str) -> Signal | None:
    notice = PARKED.search(home)
    return Signal("parked", 0.9, [ground("parked", phrases=_quoted([notice[0][:200]]))]) if notice else None


def touting_home(home: str) -> Signal | None:
    phrases = SOLICITING.findall(home)
    if len(set(phrases)) < FEWEST_PHRASES:
        return None
    # The welcome page of a blog on addiction or copyright names these things. A doorway says little else,
    # and urges its reader on.
    phrases += URGING.findall(home)
    piled = min(ramp(len(phrases), 5, 10) + ramp(sum(map(len, phrases)) / len(home), 0.15, 0.3), 1)
    why = ground("touting_home", phrases=_quoted(phrases))
    return Signal("doorway", 0.25 + 0.65 * piled, [why])


def touting_titles(titles: Sequence[str]) -> Signal | None:
    touting = [found for title in titles if (found := SOLICITING.findall(title.lower()))]
    phrases = [phrase for found in touting for phrase in found]
    if len(touting) < FEWEST_TITLES or (share := ramp(len(touting) / len(titles), 0.2, 0.7)) == 0:
        return None
    # A writer on these subjects may use such a phrase in a title. A doorway piles them up.
    piled = ramp(len(phrases) / len(touting), 1, 1.5)
    if len(set(phrases)) < (2 if piled == share == 1 else FEWEST_PHRASES):
        return None
    why = ground("touting_titles", count=len(touting), posts=len(titles), phrases=_quoted(phrases))
    return Signal("doorway", (0.6 + 0.3 * piled) * share, [why])


def _shows_posts(home: str, titles: Sequence[str]) -> bool:
    """A home page that lists the blog's posts may be quoting one."""
    return any(len(title.encode(errors="ignore")) >= 10 and title in home for title in titles)


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f'"{phrase}"' for phrase in sorted(set(phrases))[:4])
