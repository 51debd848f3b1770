"""Dates as blogs and feeds write them, in Korean and English, turned into ISO 8601."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

EARLIEST_YEAR = 1990
LATEST_AHEAD = timedelta(days=31)  # Static sites do publish posts that are dated a little ahead.
KST = timezone(timedelta(hours=9))


class Source(IntEnum):
    """Where a date was found, the most trusted first."""

    MICROFORMAT = 0
    METADATA = 1
    ELEMENT = 2  # A <time>, or an element whose class says "date".
    TEXT = 3
    MODIFIED = 4


class ParsedDate(NamedTuple):
    value: str
    # For a date in figures with the year last. 03/04/2020 has the value March 4, and this is April 3.
    # 25/04/2020 has April 25 for both, which shows how its blog writes dates.
    day_first: str | None = None
    is_relative: bool = False  # Counted back from the time of the fetch.


_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_MONTH = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<d>\d\d?) ?(?:st|nd|rd|th)?"
_YEAR = r"(?P<y>\d{4}|['’]\d\d)(?!\d)"
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?<!\d)(?P<y>\d{4}) ?[-./년年] ?(?P<m>\d\d?) ?[-./월月] ?(?P<d>\d\d?)(?!\d)",
        rf"(?<![a-z]){_MONTH}[ ./-]{{0,3}}{_DAY}[ ,./-]{{1,3}}{_YEAR}",
        rf"(?<!\d){_DAY}[ ./-]{{0,3}}(?:of )?{_MONTH}[ ,./-]{{0,3}}{_YEAR}",
        rf"(?<!\d)(?P<y>\d{{4}})[ ,./-]{{1,2}}{_MONTH}[ ./-]{{1,2}}{_DAY}(?!\d)",
        r"(?<!\d)(?P<m>\d\d?)[월月] ?(?P<d>\d\d?)[일日]?,? (?P<y>\d{4})(?!\d)",
        r"(?<!\d)(?P<d>\d\d?)일? (?P<m>\d\d?)[월月],? (?P<y>\d{4})(?!\d)",
        r"(?<![\d.])(?P<either>(?P<m>\d\d?) ?[-./] ?(?P<d>\d\d?)) ?[-./] ?(?P<y>\d{4})(?!\d)",
        r"(?<!\d)(?P<y>\d\d)년 ?(?P<m>\d\d?)월 ?(?P<d>\d\d?)(?=일)",
        r"^(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?=$|T)",
    )
)
# Too easily a version number, unless the markup says that it is a date.
_SHORT_FORMS = (
    re.compile(r"(?<![\d.])(?P<y>\d\d)[.-] ?(?P<m>\d\d?)[.-] ?(?P<d>\d\d?)(?!\d)"),
    re.compile(r"(?<![\d/])(?P<either>(?P<m>\d\d?)/(?P<d>\d\d?))/(?P<y>\d\d)(?!\d)"),
    re.compile(rf"(?<!\d){_DAY}[ -]{_MONTH},?[ -](?P<y>\d\d)(?![\d:])", re.IGNORECASE),
)
_WEEKDAY = re.compile(r"[A-Za-z]{3}, ")
_COMPACT = re.compile(r"^(\d{8})(\d\d)(\d\d)(\d\d)$")
_TIME = re.compile(
    r"(?:일|日|T|at|\(\w{1,3}\)|\w요일|[ .,@|·–-]){0,8}(?P<before>오전|오후|[ap]m)? ?"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|시(?: ?(?P<bun>\d\d?)분)?)"
    r" ?(?P<after>[ap]\.?m\b\.?)? ?(?:(?:GMT|UTC)?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?"
    r"|(?P<zone>[a-z]{1,4})\b)?",
    re.IGNORECASE,
)
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "KST": 9, "JST": 9, "BST": 1, "CET": 1, "CEST": 2}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_RELATIVE = re.compile(
    r"(?<!\w)(\d{1,3}|an?) ?(초|분|시간|일|주|second|min|hour|day|week)(?:ute)?s? ?(?:전|ago)\b"
    r"|^(방금|어제|just now|yesterday)",
    re.IGNORECASE,
)
_SECONDS = {"초": 1, "분": 60, "시간": 3600, "일": 86_400, "주": 604_800, "방금": 0, "어제": 86_400}
_SECONDS |= {"second": 1, "min": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SECONDS |= {"just now": 0, "yesterday": 86_400}
_IN_PATH = re.compile(r"(?<![\da-z])((?:19|20)\d\d)(?:([-/._]?)(\d\d)\2(\d\d)|/(\d\d?)/(\d\d?)(?=/))(?!\d)")
_MONTH_IN_PATH = re.compile(r"/((?:19|20)\d\d)/(\d\d)/")


class Calendar:
    """Reads the dates of one page, given when it was fetched and whether it is Korean."""

    def __init__(self, fetched_at: str, *, korean: bool = False) -> None:
        self._now = datetime.fromisoformat(fetched_at)
        self._latest = (self._now + LATEST_AHEAD).date().isoformat()
        self._korean = korean

    def read(self, text: str, *, expected: bool = True) -> ParsedDate | None:
        """The first date in the text. Short and relative forms count only where a date is `expected`."""
        text = text[:200]
        reading = _absolute(text, self._korean, expected)
        if reading is None:
            return self._relative(text) if expected else None
        if reading.day_first is None:
            return reading if reading.value[:10] <= self._latest else None
        value, day_first = (x if x and x[:10] <= self._latest else None for x in reading[:2])
        value = value or day_first
        return ParsedDate(value, day_first) if value else None

    def value(self, text: object) -> str | None:
        reading = self.read(text.strip()) if text and isinstance(text, str) else None
        return reading.value if reading else None

    def _relative(self, text: str) -> ParsedDate | None:
        found = _RELATIVE.search(text)
        if not found:
            return None
        count = int(found[1]) if (found[1] or "").isdigit() else 1
        moment = self._now - timedelta(seconds=count * _SECONDS.get((found[2] or found[3]).lower(), 0))
        local = moment.astimezone(KST if self._korean else UTC)
        return ParsedDate(local.isoformat(timespec="seconds"), is_relative=True)


def date_in_path(path: str) -> str | None:
    """The day that a permalink names, or else its month, as "2020-03"."""
    if found := _IN_PATH.search(path):
        day = _day(int(found[1]), int(found[3] or found[5]), int(found[4] or found[6]))
        if day:
            return day.isoformat()
    found = _MONTH_IN_PATH.search(path)
    return f"{found[1]}-{found[2]}" if found and _day(int(found[1]), int(found[2]), 1) else None


def is_near(value: str, day_or_month: str) -> bool:
    """Within a day, which allows for time zones."""
    if len(day_or_month) < 10:
        return value.startswith(day_or_month)
    return abs((date.fromisoformat(value[:10]) - date.fromisoformat(day_or_month)).days) <= 1


@lru_cache(maxsize=4096)
def _absolute(text: str, korean: bool, expected: bool) -> ParsedDate | None:
    text = _COMPACT.sub(r"\1T\2:\3:\4", " ".join(text.split()))
    # A feed's date opens with the year, or with the day after a weekday. No other form can come before that.
    opening = _FORMS[0].match(text) or (_WEEKDAY.match(text) and _FORMS[2].match(text, len("Mon, ")))
    matches = [opening] if opening else [found for form in _FORMS if (found := form.search(text))]
    if not matches and expected:
        matches = [found for form in _SHORT_FORMS if (found := form.search(text))]
    if not matches:
        return None
    found = min(matches, key=re.Match.start)
    digits = found["y"].lstrip("'’")
    year = int(digits) + (2000 if len(digits) == 2 else 0)
    month = int(found["m"]) if found["m"].isdigit() else _MONTHS.get(found["m"][:3].lower(), 0)
    day = int(found["d"])
    clock = _TIME.match(text, found.end())
    zone = KST if korean or (not text.isascii() and re.search("[년월]|오[전후]", text)) else UTC
    value, day_first = _instant(_day(year, month, day), clock, zone), None
    if "either" in found.re.groupindex and month != day:
        day_first = _instant(_day(year, day, month), clock, zone)
        value = (day_first or value) if "." in found["either"] else (value or day_first)
    return ParsedDate(value, day_first) if value else None


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year >= EARLIEST_YEAR else None
    except ValueError:
        return None


def _instant(day: date | None, clock: re.Match[str] | None, zone: timezone) -> str | None:
    if day is None or clock is None:
        return day.isoformat() if day else None
    hour, half = int(clock["hour"]), (clock["before"] or clock["after"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.startswith(("p", "오후")) else 0)
    try:
        if clock["sign"]:
            offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
            if offset <= timedelta(hours=14):
                zone = timezone(-offset if clock["sign"] == "-" else offset)
        elif (name := (clock["zone"] or "").upper()) in _ZONES:
            zone = timezone(timedelta(hours=_ZONES[name]))
        minute, second = int(clock["minute"] or clock["bun"] or 0), int(clock["second"] or 0)
        return datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=zone).isoformat()
    except ValueError:
        return day.isoformat()
