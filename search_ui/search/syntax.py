"""The query language. Whatever is not an operator is text."""

import calendar
import re
from dataclasses import dataclass, field
from datetime import date, timedelta

from blogspider.errors import BadInput
from blogspider.model.urls import has_known_suffix, host_of, url_key
from blogspider.text.analysis import squeezed
from search_ui.search.likeness import Likeness
from search_ui.search.results import MAX_DEPTH, MAX_QUERY_LENGTH, MAX_SIZE, RANKERS, Search

AS_TYPED = "as:typed"

_ITEM = re.compile(
    r"""(?P<minus>-(?=[\w"“]))?(?:
        ["“](?P<phrase>[^"“”]*)["”]
      | (?P<operator>site|like|lang|since|until):(?P<value>\S+)
      | (?P<word>\S+)
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DATE = re.compile(r"([0-9]{4})(?:[-./]?([0-9]{1,2})(?:[-./]?([0-9]{1,2}))?)?\.?")
_AGO = re.compile(r"([0-9]{1,4})([dwmy])", re.IGNORECASE)
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_SURROGATES = re.compile("[\ud800-\udfff]")


@dataclass
class Alternative:
    """The text on one side of an OR, or all of it."""

    words: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)


@dataclass
class Query:
    text: str  # As typed.
    alternatives: list[Alternative] = field(default_factory=lambda: [Alternative()])
    without: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)  # As URL keys.
    not_sites: list[str] = field(default_factory=list)
    likes: list[str] = field(default_factory=list)  # Addresses, as typed.
    likeness: Likeness | None = None  # What the searcher found for those.
    language: str | None = None
    not_languages: list[str] = field(default_factory=list)
    since: date | None = None
    until: date | None = None
    active: bool = False
    as_typed: bool = False

    @property
    def name(self) -> str:
        """The text without its operators, which may be a blog's name."""
        return " ".join(text for each in self.alternatives for text in each.words + each.phrases)

    @property
    def names(self) -> set[str]:
        """As a blog's are stored. A title may have an OR, or a dash before a word, and mean neither."""
        return {squeezed(self.name), squeezed(self.without_limits)} - {""}

    @property
    def likes_text(self) -> str:
        return " ".join(f"like:{address}" for address in self.likes)

    @property
    def has_phrases(self) -> bool:
        return any(each.phrases for each in self.alternatives)

    @property
    def without_limits(self) -> str:
        """The text without the operators that a search also has as fields."""
        items = _ITEM.finditer(self.text)
        limits = ("lang", "since", "until")
        return " ".join(i[0] for i in items if i["minus"] or (i["operator"] or "").lower() not in limits)

    @property
    def address(self) -> str | None:
        """The URL key, if the text can be an address."""
        try:
            return _site_key(self.name) if "." in self.name and " " not in self.name else None
        except BadInput:
            return None

    @property
    def can_be_a_site(self) -> bool:
        """A bare name must end as a host's does."""
        return bool(self.address) and ("://" in self.name or has_known_suffix(host_of(self.address or "")))

    @property
    def limits_posts(self) -> bool:
        return bool(self.without or self.since or self.until)


def parse(search: Search) -> Query:
    _check(search)
    query = Query(
        _SURROGATES.sub("\ufffd", search.q).strip(),  # A shell in another encoding can pass these.
        language=read_language(search.language) if search.language else None,
        since=search.since,
        until=search.until,
        active=search.active,
    )
    for item in _ITEM.finditer(query.text):
        operator, value = (item["operator"] or "").lower(), item["value"]
        if operator == "site":
            (query.not_sites if item["minus"] else query.sites).append(_site_key(value))
        elif operator == "like":
            if item["minus"]:
                raise BadInput(f"-like: is not supported. To leave that blog out, use -site:{value}")
            query.likes.append(value)
        elif operator == "lang" and item["minus"]:
            query.not_languages.append(read_language(value))
        elif operator and item["minus"]:
            raise BadInput(f"-{operator}: is not supported. A period is given by since: and until:")
        elif item["minus"]:
            query.without.append(item[0][1:])
        elif operator == "lang":
            query.language = read_language(value)
        elif operator == "since":
            query.since = read_period(value)[0]
        elif operator == "until":
            query.until = read_period(value)[1]
        elif item["phrase"] is not None:
            query.alternatives[-1].phrases.append(item["phrase"])
        elif item[0].lower() == AS_TYPED:
            query.as_typed = True
        elif item[0] == "OR":
            query.alternatives.append(Alternative())
        else:
            query.alternatives[-1].words.append(item[0])
    if query.since and query.until and query.since > query.until:
        raise BadInput(f"since ({query.since}) is later than until ({query.until}).")
    return query


def read_period(text: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day. "7d" is the day a week ago."""
    if ago := _AGO.fullmatch(text.strip()):
        today = date.today()
        then = today - timedelta(min(int(ago[1]) * _DAYS[ago[2].lower()], today.toordinal() - 1))
        return then, then
    try:
        if not (found := _DATE.fullmatch(text.replace(" ", ""))):
            raise ValueError
        year, month, day = found.groups()
        first = date(int(year), int(month or 1), int(day or 1))
        last_month = int(month or 12)
        return first, date(first.year, last_month, int(day or calendar.monthrange(first.year, last_month)[1]))
    except ValueError:
        raise BadInput(f"{text} is not a date. Write it as 2024, 2024-03, 2024-03-15 or 7d.") from None


def read_language(text: str) -> str:
    if not (found := _LANGUAGE.fullmatch(text.strip().lower())):
        raise BadInput(f"{text} is not a language code, such as ko or en.")
    return found[1]


def _site_key(address: str) -> str:
    try:
        return url_key(address if "://" in address else f"http://{address}")
    except ValueError:
        raise BadInput(
            f"site:{address} is not an address, such as example.com or example.com/blog."
        ) from None


def _check(search: Search) -> None:
    if len(search.q) > MAX_QUERY_LENGTH:
        raise BadInput(f"The query (q) is longer than {MAX_QUERY_LENGTH} characters.")
    if search.ranker not in RANKERS:
        raise BadInput(f"ranker must be one of {', '.join(RANKERS)}.")
    if not 1 <= search.size <= MAX_SIZE:
        raise BadInput(f"size must be from 1 to {MAX_SIZE}.")
    if not 1 <= search.page <= MAX_DEPTH // search.size:
        raise BadInput(f"page must be from 1 to {MAX_DEPTH // search.size}: results end at {MAX_DEPTH:,}.")
