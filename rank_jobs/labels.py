"""Encodes the labels of the leading topics, so that a search can find the topics nearest to other words."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from blogspider.index.labels import Label, LabelTable, digest_of, read_table, stored_digest, write_table
from blogspider.index.store import Store
from blogspider.terminal import counted, printable
from blogspider.text import models
from blogspider.text.encoder import Encoder
from rank_jobs.workers import in_own_process

MOST_LABELS = 6000  # Half a minute of one core. Further down, labels are one blog's passing tags.

_given_up: set[str] = set()  # A process that ranks again and again says so only once.


def run(store: Store, model: str, report: Callable[[str], None]) -> None:
    """A model that cannot be had fails nothing: the next run tries again."""
    if model == models.NO_MODEL or not (labels := _leading_labels(store)):
        return
    folder = models.local_folder(model)
    if folder and stored_digest(store, model) == digest_of(labels):
        return
    vectors = _vectors_by_label(read_table(store, model))
    try:
        if not folder and model not in _given_up:
            report(f"Downloading the encoder {printable(model)}...")
        folder = folder or models.download(model)
        if new := sorted({each.label for each in labels} - vectors.keys()):
            report(f"Encoding {counted(len(new), 'topic')}...")
            # The model takes 500 MB, which must not come on top of the other jobs', nor stay in a service.
            vectors |= zip(new, in_own_process(partial(_encode, folder), new), strict=True)
    except models.ModelUnavailable as cause:
        if model not in _given_up:
            report(
                printable(f"No encoder: {model} cannot be used, as {cause}. ")
                + "Search works without it, but understands fewer other words and less of the other "
                "language. BLOGSPIDER_MODEL=none stops the attempts."
            )
        _given_up.add(model)
        return
    write_table(store, model, LabelTable(labels, b"".join(vectors[each.label] for each in labels)))


def _encode(folder: Path, labels: list[str]) -> list[bytes]:
    return list(map(bytes, Encoder(folder).encode(labels).astype("<f2")))


def _leading_labels(store: Store) -> list[Label]:
    body = {
        "query": {"range": {"prominence": {"gt": 0}}},
        "sort": [{"prominence": "desc"}, {"term": "asc"}],
        "_source": list(Label.__struct_fields__),
        "size": MOST_LABELS,
    }
    hits = store.search("terms", body)["hits"]["hits"]
    return [
        msgspec.convert([hit["_source"][name] for name in Label.__struct_fields__], Label) for hit in hits
    ]


def _vectors_by_label(table: LabelTable | None) -> dict[str, bytes]:
    if not table:
        return {}
    rows = np.frombuffer(table.vectors, np.uint8).reshape(len(table.labels), -1)
    return {each.label: row.tobytes() for each, row in zip(table.labels, rows, strict=True)}
