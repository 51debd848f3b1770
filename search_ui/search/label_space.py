"""The collection's topics that are nearest to a text, by the encoder."""

import threading
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blogspider.index.labels import LabelTable, digest_of, read_table, stored_digest
from blogspider.index.store import Store
from blogspider.model.vectors import SCALE
from blogspider.text import models
from blogspider.text.analysis import is_korean
from blogspider.text.encoder import Encoder, Vectors
from search_ui.search.parameters import PARAMETERS

RECHECK_SECONDS = 5


class Near(NamedTuple):
    term: str
    similarity: float
    weight: float  # Against the others of its list.
    is_whole: bool  # It is nearer to the text than to any one of its words, as 애플 is not to apple pie.


class LabelSpace:
    def __init__(self, encoder: Encoder, table: LabelTable) -> None:
        self.digest = digest_of(table.labels)
        self.checked = 0.0  # When the index last had these labels.
        self._labels = table.labels
        self._rows = {each.label.casefold(): row for row, each in enumerate(table.labels)}
        rows = np.frombuffer(table.vectors, np.int8).reshape(len(table.labels), -1)
        self._vectors = _stretched((rows / SCALE).astype(np.float32))
        prominence = np.array([each.prominence for each in table.labels])
        relative = np.minimum(prominence / np.median(prominence), PARAMETERS.most_prominence)
        self._priors = relative**PARAMETERS.prominence_power
        self._encode = lru_cache(1024)(lambda text: _stretched(encoder.encode([text]))[0])
        self._in_language = lru_cache(16)(self._mask)

    def nearest(self, text: str, language: str | None, count: int) -> list[Near]:
        """Among the topics of blogs in `language`, or of all."""
        similarity = self._vectors @ self._vector(text)
        near = (similarity >= PARAMETERS.near_similarity) & self._in_language(language)
        weights = np.exp((similarity - 1) / PARAMETERS.similarity_scale) * self._priors * near
        best: Sequence[int] = np.argsort(-weights, kind="stable")[: min(count, near.sum())].tolist()
        words = [self._vector(word) for word in text.split() if word != text]
        return [
            Near(
                self._labels[row].term,
                float(similarity[row]),
                float(weights[row]),
                all(self._vectors[row] @ word < similarity[row] for word in words),
            )
            for row in best
        ]

    def _vector(self, text: str) -> Vectors:
        row = self._rows.get(text.casefold())
        vector: Vectors = self._encode(text) if row is None else self._vectors[row]
        return vector

    def _mask(self, language: str | None) -> NDArray[np.bool_]:
        """Korean blogs use English words too, but not the other way round."""
        return np.array(
            [
                not language
                or (language in each.languages and (language == "ko" or not is_korean(each.label)))
                for each in self._labels
            ]
        )


def _stretched(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=1, keepdims=True)
    stretched: Vectors = vectors / lengths.clip(PARAMETERS.familiar_length)
    return stretched


_lock = threading.Lock()
_encoders: dict[str, Encoder] = {}
_spaces: dict[tuple[str, str], LabelSpace] = {}  # By index and model.


def label_space(store: Store, model: str) -> LabelSpace | None:
    """None until a rank job has fetched the model and encoded the labels. A search never does either."""
    key, now = (store.name("labels"), model), time.monotonic()
    if (space := _spaces.get(key)) and now - space.checked < RECHECK_SECONDS:
        return space
    if not (digest := stored_digest(store, "leading", model)):
        return None
    with _lock:
        if key not in _spaces or _spaces[key].digest != digest:
            encoder = _encoder(model)
            if not encoder or not (table := read_table(store, "leading", model)):
                return None
            _spaces[key] = LabelSpace(encoder, table)
        _spaces[key].checked = now
        return _spaces[key]


def _encoder(model: str) -> Encoder | None:
    if model not in _encoders and (folder := models.local_folder(model)):
        try:
            _encoders[model] = Encoder(folder)
        except models.ModelUnavailable:  # The rank job reports the cause.
            return None
    return _encoders.get(model)
