"""The owner's changes to the directory, from directory.toml in the data folder."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

import msgspec

from blogspider.errors import BadInput
from blogspider.model.unicode import normalized
from blogspider.tables import open_text
from search_ui.directory.records import slug
from search_ui.search import MAX_QUERY_LENGTH

FILE = "directory.toml"
MOST_CHARACTERS = 100_000

Text = Annotated[str, msgspec.Meta(pattern=r"\w", max_length=80)]


class Addition(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: Text
    query: Annotated[str, msgspec.Meta(max_length=MAX_QUERY_LENGTH)] = ""  # Its name, if none is given.
    group: Text | None = None  # The nearest in meaning, if none is given.


class Edits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`hide` and `rename` take the names of topics and of groups."""

    hide: list[Text] = []
    rename: dict[str, Text] = {}
    add: Annotated[list[Addition], msgspec.Meta(max_length=200)] = []

    @classmethod
    def read(cls, home: Path) -> Self:
        if not (home / FILE).exists():
            return cls()
        with open_text(home / FILE) as file:
            text = file.read(MOST_CHARACTERS + 1)
        if len(text) > MOST_CHARACTERS:
            raise BadInput(f"{FILE} may have {MOST_CHARACTERS:,} characters at most.")
        try:
            return msgspec.convert(tomllib.loads(normalized("NFC", text.lstrip("\ufeff"))), cls)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            raise BadInput(f"{FILE}: {error}.") from None

    def hides(self, name: str) -> bool:
        return slug(name) in map(slug, self.hide)

    def new_name(self, name: str) -> str | None:
        return next((new for old, new in self.rename.items() if slug(old) == slug(name)), None)
