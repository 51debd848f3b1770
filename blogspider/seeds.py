"""Seeds: addresses typed on the command line, and lists of them as text, CSV, OPML or YAML."""

import html
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit, urlunsplit

import yaml

from blogspider.errors import BadInput
from blogspider.model.unicode import normalized
from blogspider.tables import open_text, split_rows
from blogspider.terminal import printable

FILE_LIMIT = 100_000_000  # Characters.
ADDRESS_LIMIT = 2000

_FILE_NAME = re.compile(r"[^/]*\.(txt|text|[ct]sv|opml|xml|rss|html?|jsonl?|li?st|md|xlsx?|ya?ml|dat)", re.I)
_HOST = re.compile(r"([\w-]+\.)+[^\W\d_][\w-]+\.?|\d{1,3}(\.\d{1,3}){3}|[\da-f]*:[\da-f:.]+|localhost")
_COLUMN_NAME = re.compile(
    r"(blog|feed|rss|xml|html|web|site|home|page|seed|url|link|address|블로그|피드|주소|링크|[s _:-])+",
    re.I,
)
_PREFERRED_COLUMN = re.compile("blog|feed|rss|xml|블로그|피드", re.I)
DESCRIPTION_LIMIT = 1000
_DESCRIBING = ("name", "text", "title", "description")
_YAML_FIELDS = (("rss", "feed"), ("blog", "url"))
_YAML_ENTRY = re.compile(
    r"""^- +\w+:.*\n(?: +\w+:.*\n)*? +(?:blog|rss|feed|url): |^- +(?:blog|rss|feed|url): +["']?http""", re.M
)
_OUTLINE = re.compile(r"<!--.*?(?:-->|\Z)|<outline\b.*?(?=<outline\b|<!--|\Z)", re.I | re.S)
_OUTLINE_FIELD = re.compile(
    r"""\s(xmlUrl|htmlUrl|url|text|title|description)\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.I
)


@dataclass
class Seeds:
    urls: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Safe to print.
    unusable: list[str] = field(default_factory=list)  # The entries that are no address, likewise.
    sites: dict[str, str] = field(default_factory=dict)  # A feed's blog, where an OPML list names it.
    descriptions: dict[str, str] = field(default_factory=dict)  # What the list calls a blog, and says of it.
    schemeless: set[str] = field(default_factory=set)  # Given as https, though only http may answer.
    from_the_web: set[str] = field(default_factory=set)  # A stranger listed these, so none may be private.

    def add(self, text: str, where: str) -> str | None:
        if not (url := web_address(text)):
            self.problems.append(f"{where}: not an http or https address: {_shown(text)}")
            self.unusable.append(_shown(text))
            return None
        if re.match(r"(\w+://)?[^/?#]*@", text):
            self.problems.append(f"{where}: the user name and password for {_shown(url)} are not used.")
        if not _has_scheme(text):
            self.schemeless.add(url)
        self.urls.append(url)
        return url


def read_seeds(arguments: Sequence[str]) -> Seeds:
    """Each argument is an address or a file. A bad line is a problem; nothing usable at all is an error."""
    seeds = Seeds()
    for position, argument in enumerate(arguments, 1):
        path = os.path.expanduser(argument)  # noqa: PTH111 (os.path takes any text without raising)
        if os.path.exists(path) and not (Path(path).is_dir() and web_address(argument)):  # noqa: PTH110
            _read_file(argument, seeds)
        elif _has_scheme(argument) or web_address(argument):
            seeds.add(argument.strip(), f"Seed {position}")
        else:
            raise BadInput(f"There is no seed file {_shown(argument)}, and that is not a web address either.")
    if not seeds.urls:
        where = ", ".join(map(_shown, arguments)) or "the arguments"
        raise BadInput("\n".join([f"There is no usable address in {where}.", *seeds.problems[:5]]))
    seeds.urls = list(dict.fromkeys(seeds.urls))
    return seeds


def seeds_in_text(text: str, name: str) -> Seeds:
    seeds = Seeds()
    _read_list(text, name, seeds)
    if not seeds.urls:
        raise BadInput(f"There is no usable address in {_shown(name)}.")
    seeds.urls = list(dict.fromkeys(seeds.urls))
    return seeds


def web_address(text: str) -> str | None:
    """`text` as an http or https URL with no credentials or fragment, if it is an address at all."""
    text = normalized("NFC", text.strip())
    if len(text) > ADDRESS_LIMIT or not text.isprintable() or re.search(r'[ <>"]', text):
        return None
    if re.match("https?%3A", text, re.I):
        return web_address(unquote(text))
    text = re.sub(r"^feed:(?=https?:)", "", re.sub(r"^feed://", "http://", text))
    typed_scheme = _has_scheme(text)
    try:
        parts = urlsplit(text if typed_scheme else "https://" + text.removeprefix("//"))
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return None
    if typed_scheme:  # A bare name is a host on the local network, unless it is half of a mangled login.
        valid = _HOST.fullmatch(host) or (re.fullmatch(r"[\w-]+", host) and "@" not in text)
    else:
        is_email = parts.username and (parts.password is None or parts.username == "mailto")
        valid = _HOST.fullmatch(host) and not _FILE_NAME.fullmatch(text) and not is_email
    if not valid or parts.scheme not in ("http", "https"):
        return None
    return urlunsplit(
        (parts.scheme, parts.netloc.rpartition("@")[2].lower(), parts.path or "/", parts.query, "")
    )


def _has_scheme(text: str) -> bool:
    return bool(re.match(r"\s*(feed:)?[a-z]+(://|%3A)", text, re.I))


def _shown(text: str) -> str:
    """Without anything that may be a login, which ends at the last @."""
    before, at, after = text.rpartition("@")
    if at and not re.fullmatch(r"(\w+://)?[^:@]*/", before):  # As in medium.com/@name.
        text = "...@" + after
    return printable(text)[:200].encode(errors="replace").decode()


def _read_file(path: str, seeds: Seeds) -> None:
    with open_text(path) as file:
        _read_list(file.read(FILE_LIMIT + 1), path, seeds)


def _read_list(text: str, path: str, seeds: Seeds) -> None:
    if len(text) > FILE_LIMIT:
        raise BadInput(f"{path} is too large for a seed list: the limit is {FILE_LIMIT:,} characters.")
    if re.search(r"<(opml|outline)\b", text, re.I):
        if re.search(r"<opml\b", text, re.I) and not re.search(r"</(opml|body)\b", text, re.I):
            seeds.problems.append(f"{printable(path)} breaks off before its end, so blogs may be missing.")
        _add_subscriptions(_outlines(text), path, seeds)
    elif _YAML_ENTRY.search(text):
        _add_subscriptions(_yaml_entries(text, path), path, seeds)
    elif re.match(r"\s*(<(\?xml|!doctype|html|rss|feed)\b|\{|\[\s*[{\"])", text, re.I):
        raise BadInput(f"{path} is not a seed list. Give one address a line, CSV or OPML.")
    else:
        for number, entry in _entries(list(split_rows(io.StringIO(text, newline=None), path))):
            seeds.add(entry, f"{printable(path)}, line {number}")


def _add_subscriptions(subscriptions: Iterator[tuple[int, str, str, str]], path: str, seeds: Seeds) -> None:
    for number, feed, site, description in subscriptions:
        url = seeds.add(feed or site, f"{printable(path)}, line {number}")
        if url and feed and (site_url := web_address(site)):
            seeds.sites[url] = site_url
        if url and description:
            seeds.descriptions[url] = description[:DESCRIPTION_LIMIT]


def _yaml_entries(text: str, path: str) -> Iterator[tuple[int, str, str, str]]:
    """The line, feed, site and description of each entry. Other fields hold profiles on social sites."""
    entry: dict[str, str] = {}
    name, line, depth = "", 0, 0
    try:  # As events, which cost the same at any depth and expand no alias.
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            depth += isinstance(event, yaml.MappingStartEvent) - isinstance(event, yaml.MappingEndEvent)
            if isinstance(event, yaml.ScalarEvent) and depth == 1:
                if name:
                    entry[name], line = event.value.strip(), event.start_mark.line + 1  # type: ignore[union-attr]
                name = "" if name else event.value.lower()
            else:
                name = ""
            if depth == 0 and entry:
                feed, site = (next(filter(None, map(entry.get, names)), "") for names in _YAML_FIELDS)
                if feed or site:
                    yield line, feed, site, " ".join(filter(None, map(entry.get, _DESCRIBING)))
                entry = {}
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not valid YAML: {printable(str(error))[:200]}") from None


def _outlines(opml: str) -> Iterator[tuple[int, str, str, str]]:
    """The line, feed, site and description of each subscription.

    Feed readers export descriptions with bare &, < and quotation marks. An XML parser stops there, and a
    recovering one drops the attributes that follow, so the addresses are picked out of the text instead.
    """
    line, position = 1, 0
    for outline in _OUTLINE.finditer(opml):
        line, position = line + opml.count("\n", position, outline.start()), outline.start()
        found = {name.lower(): _unescape(a or b) for name, a, b in _OUTLINE_FIELD.findall(outline[0])}
        feed, site = (found.get(name, "").replace(" ", "%20") for name in ("xmlurl", "htmlurl"))
        site = site or found.get("url", "").replace(" ", "%20")
        if (feed or site) and not outline[0].startswith("<!--"):
            yield line, feed, site, " ".join(filter(None, map(found.get, _DESCRIBING)))


def _unescape(value: str) -> str:
    """Only whole references: the &copy in ?a=1&copy=2 is a parameter."""
    return re.sub(r"&#?\w{1,8};", lambda reference: html.unescape(reference[0]), value).strip()


def _entries(rows: list[tuple[int, list[str]]]) -> Iterator[tuple[int, str]]:
    """Each row's addresses, or its text if it has none. Of a table, one column is read."""
    found = [[_addresses_in(cell) for cell in cells] for _, cells in rows]
    first = next((i for i, row in enumerate(found) if any(row)), len(rows))
    headers = [i for i in range(first) if any(map(_COLUMN_NAME.fullmatch, rows[i][1]))]
    start, names = (headers[-1] + 1, rows[headers[-1]][1]) if headers else (0, [])
    named = {column: name for column, name in enumerate(names) if _COLUMN_NAME.fullmatch(name)}
    column = _address_column(found[start:], named)
    is_plain_list = all(all(row) and len({_has_scheme(cell[0]) for cell in row}) == 1 for row in found)
    for (number, cells), row in zip(rows[start:], found[start:], strict=True):
        if is_plain_list:
            entries = [address for cell in row for address in cell]
        elif column < len(cells) and cells[column]:
            entries = row[column] or [cells[column]]
        else:
            entries = next((x for i, x in enumerate(row) if x and i in named), [", ".join(cells)])
        for entry in entries:
            yield number, entry


def _address_column(rows: list[list[list[str]]], named: dict[int, str]) -> int:
    """By its name, and then by how many addresses it holds. A name such as Node.js only looks like one."""
    evidence: dict[int, int] = {}
    for row in rows:
        for column, addresses in enumerate(row):
            if addresses:
                evidence[column] = evidence.get(column, 0) + 1 + _has_scheme(addresses[0])
    most = max(evidence.values(), default=0)

    def merit(column: int) -> tuple[bool, bool, int, int]:
        is_named = column in named and 2 * evidence[column] > most
        return is_named, is_named and bool(_PREFERRED_COLUMN.search(named[column])), evidence[column], -column

    return max(evidence, key=merit, default=0)


def _addresses_in(cell: str) -> list[str]:
    """Also from a bullet, a Markdown link, or a line with a name or comment beside the address."""
    cell = re.sub(r"^([-*•]|\d+[.)])\s+|\s#.*", "", cell)
    words = [word.strip("<>,;") for word in re.split(r"\s+|[,;](?=https?://)", cell) if word]
    if all(map(web_address, words)):
        return words
    links = re.findall(r"""(?<![\w/])https?://[^\s<>"\]]+""", cell, re.I)
    return list(filter(web_address, (link.rstrip(").,;'") for link in links)))
