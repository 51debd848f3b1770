"""Settings, read from the environment once and then passed around."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self, TypeVar

import msgspec
import platformdirs

from blogspider.errors import BadInput

S = TypeVar("S", bound=msgspec.Struct)
Positive = Annotated[int, msgspec.Meta(ge=1)]
Count = Annotated[int, msgspec.Meta(ge=0)]
MAX_CONTACT_LENGTH = 200


def read_settings(kind: type[S], prefix: str, environ: Mapping[str, str] = os.environ) -> S:
    """Build `kind`, taking each field from the variable PREFIX + FIELD where that is set."""
    values = {}
    for field in msgspec.structs.fields(kind):
        variable = prefix + field.name.upper()
        if text := environ.get(variable, "").strip():
            try:
                values[field.name] = msgspec.convert(text, field.type, strict=False)
            except msgspec.ValidationError as error:
                raise BadInput(f"{variable}={text} cannot be used: {error}.") from None
    return kind(**values)


def home_folder(environ: Mapping[str, str] = os.environ) -> Path:
    return (
        Path(environ.get("BLOGSPIDER_HOME") or platformdirs.user_data_dir("blogspider"))
        .expanduser()
        .resolve()
    )


class Cluster(msgspec.Struct, frozen=True):
    """Where the engine is and how to sign in: the ELASTICSEARCH_* variables."""

    url: str = ""  # Several nodes are separated by commas.
    api_key: str = ""
    username: str = ""
    password: str = ""
    ca_file: str = ""

    def __repr__(self) -> str:
        return "Cluster(...)"  # Any field may hold a credential.


class Indexing(msgspec.Struct, frozen=True):
    """How the indices are named and laid out: BLOGSPIDER_INDEX_*."""

    prefix: str = "blogspider"
    shards: Positive = 1
    replicas: Count | None = None  # None: one replica once the cluster has a second node.
    patience: Count = 120  # Seconds that a write waits for an engine that is down or busy.


class Encoding(msgspec.Struct, frozen=True):
    """The encoder: BLOGSPIDER_MODEL."""

    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # Or a folder, or "none".

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        return read_settings(cls, "BLOGSPIDER_", environ)


class Config(msgspec.Struct, frozen=True):
    home: Path
    cluster: Cluster = Cluster()
    indexing: Indexing = Indexing()
    encoding: Encoding = Encoding()
    contact: str = ""  # BLOGSPIDER_CONTACT.

    @classmethod
    def from_env(cls, environ: Mapping[str, str] = os.environ) -> Self:
        indexing = read_settings(Indexing, "BLOGSPIDER_INDEX_", environ)
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,99}", indexing.prefix):
            raise BadInput("BLOGSPIDER_INDEX_PREFIX takes lower-case letters, digits, - and _ only.")
        cluster = read_settings(Cluster, "ELASTICSEARCH_", environ)
        if len(contact := environ.get("BLOGSPIDER_CONTACT", "").strip()) > MAX_CONTACT_LENGTH:
            raise BadInput(f"BLOGSPIDER_CONTACT is longer than {MAX_CONTACT_LENGTH} characters.")
        return cls(home_folder(environ), cluster, indexing, Encoding.from_env(environ), contact)
