"""Encodes topic labels, each once. A model that cannot be had fails nothing: the next run tries again."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from blogspider.events import Report, Stage
from blogspider.index.labels import (
    Label,
    LabelTable,
    TableName,
    digest_of,
    read_table,
    stored_digest,
    write_table,
)
from blogspider.index.store import Store
from blogspider.model.vectors import SCALE
from blogspider.terminal import counted, printable
from blogspider.text import models
from rank_jobs.workers import in_own_process

LEADING_LABELS = 6000  # Further down, labels are one blog's passing tags.

_given_up: set[str] = set()  # A process that ranks again and again says so only once.


class LabelEncoder:
    """One model and its table. Without `report`, it only gives the vectors that the table has."""

    def __init__(self, store: Store, table: TableName, model: str, report: Report | None = None) -> None:
        self._store, self._table, self.model = store, table, model
        self._report = report or (lambda line: None)
        self._folder = self._fetch() if report and model != models.NO_MODEL else None

    @property
    def is_ready(self) -> bool:
        return self._folder is not None

    def vectors(self, texts: Sequence[str]) -> dict[str, NDArray[np.int8]]:
        return self.update([Label(text) for text in texts])

    def update(self, labels: list[Label]) -> dict[str, NDArray[np.int8]]:
        """Make the table hold these labels, and return the vectors that there are."""
        table = read_table(self._store, self._table, self.model) if self.model != models.NO_MODEL else None
        vectors = _by_label(table) if table else {}
        if not (self._folder and labels) or (table and table.labels == labels):
            return vectors
        if new := sorted({each.label for each in labels} - vectors.keys()):
            self._report(Stage("encoding", counted(len(new), "topic")))
            try:  # The model's memory must not come on top of the other jobs', nor stay in a service.
                encoded = in_own_process(partial(_encode, self._folder, self._table), new)
            except models.ModelUnavailable as cause:
                self._folder = None
                self._give_up(cause)
                return vectors
            vectors |= zip(new, encoded, strict=True)
        packed = b"".join(vectors[each.label].tobytes() for each in labels)
        write_table(self._store, self._table, self.model, LabelTable(labels, packed))
        return vectors

    def _fetch(self) -> Path | None:
        if folder := models.local_folder(self.model):
            return folder
        if self.model not in _given_up:
            self._report(Stage("download", printable(self.model)))
        try:
            return models.download(self.model)
        except models.ModelUnavailable as cause:
            self._give_up(cause)
            return None

    def _give_up(self, cause: models.ModelUnavailable) -> None:
        if self.model not in _given_up:
            self._report(
                printable(f"No encoder: {self.model} cannot be used, as {cause}. ")
                + "Search works without it, but understands fewer other words and less of the other "
                "language. BLOGSPIDER_MODEL=none stops the attempts."
            )
        _given_up.add(self.model)


def encode_leading(store: Store, model: str, report: Report) -> None:
    """So that a search can find the topics nearest to other words, in either language."""
    if model != models.NO_MODEL and (labels := _leading_labels(store)):
        encoder = LabelEncoder(store, "leading", model, report)
        if stored_digest(store, "leading", model) != digest_of(labels):
            encoder.update(labels)


def _encode(folder: Path, table: TableName, texts: list[str]) -> NDArray[np.int8]:
    from blogspider.text.encoder import Encoder  # Most runs encode nothing, and need not load the runtime.

    encoder = Encoder(folder)
    vectors = encoder.encode(texts) if table == "leading" else encoder.embed(texts)
    return np.round(vectors * SCALE).astype(np.int8)


def _leading_labels(store: Store) -> list[Label]:
    body = {
        "query": {"range": {"prominence": {"gt": 0}}},
        "sort": [{"prominence": "desc"}, {"term": "asc"}],
        "_source": list(Label.__struct_fields__),
        "size": LEADING_LABELS,
    }
    hits = store.search("terms", body)["hits"]["hits"]
    return [
        msgspec.convert([hit["_source"][name] for name in Label.__struct_fields__], Label) for hit in hits
    ]


def _by_label(table: LabelTable) -> dict[str, NDArray[np.int8]]:
    rows = np.frombuffer(table.vectors, np.int8).reshape(len(table.labels), -1)
    return {each.label: row for each, row in zip(table.labels, rows, strict=True)}
