"""A sentence encoder of the BERT family, run with NumPy: PyTorch would bring gigabytes for the same sums."""

import mmap
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from blogspider.text.models import ModelUnavailable

Vectors = NDArray[np.float32]

LONGEST_TEXT = 32  # Tokens. Labels and subjects are a few words.
BATCH = 64
_NONSENSE = ("뷁뛣", "켜훙푸", "솨몌듀", "퓨댜", "qzxv")


class _Shape(msgspec.Struct):
    """From config.json."""

    model_type: str
    hidden_act: str
    num_hidden_layers: int
    num_attention_heads: int
    layer_norm_eps: float


class _Tensor(msgspec.Struct):
    """From the header of a safetensors file."""

    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


class Encoder:
    """Threads can share one."""

    def __init__(self, folder: Path) -> None:
        try:
            self._shape = msgspec.json.decode((folder / "config.json").read_bytes(), type=_Shape)
            if (self._shape.model_type, self._shape.hidden_act) != ("bert", "gelu"):
                raise ModelUnavailable(f"it is of the type {self._shape.model_type}, and not a BERT model")
            self._weights = _mapped(folder / "model.safetensors")
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self._nonsense = _unit(self.embed(_NONSENSE).mean(axis=0))
        except (OSError, ValueError, TypeError, KeyError, msgspec.MsgspecError) as error:
            raise ModelUnavailable(f"its files are incomplete or damaged ({error})") from error

    def encode(self, topics: Sequence[str]) -> Vectors:
        """The topics' meanings. A vector's length, up to 1, says how well the model knows the words.

        The model puts all words that it does not know in one place, where any two look like synonyms, so
        that direction is taken out. It learned from sentences, and knows more Korean with a full stop.
        """
        vectors = self.embed([f"{topic}." for topic in topics])
        return vectors - np.outer(vectors @ self._nonsense, self._nonsense)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """The model's own output: the mean of its last states, at length 1."""
        # Texts of one length go together, so none needs padding.
        ids = [self._tokenizer.encode(text, padding=None).ids[:LONGEST_TEXT] for text in texts]
        vectors = np.empty((len(texts), len(self._weights["embeddings.LayerNorm.bias"])), np.float32)
        for _, group in groupby(
            sorted(range(len(ids)), key=lambda row: len(ids[row])), lambda row: len(ids[row])
        ):
            rows = list(group)
            for start in range(0, len(rows), BATCH):
                batch = rows[start : start + BATCH]
                vectors[batch] = self._states(np.array([ids[row] for row in batch])).mean(axis=1)
        return _unit(vectors)

    def _states(self, ids: NDArray[np.int64]) -> Vectors:
        embedded = (
            self._weights["embeddings.word_embeddings.weight"][ids]
            + self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self._weights["embeddings.token_type_embeddings.weight"][0]
        )
        states = self._normalised(embedded, "embeddings")
        for number in range(self._shape.num_hidden_layers):
            layer = f"encoder.layer.{number}"
            attended = self._linear(self._attention(states, layer), f"{layer}.attention.output.dense")
            states = self._normalised(states + attended, f"{layer}.attention.output")
            inner = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._normalised(
                states + self._linear(inner, f"{layer}.output.dense"), f"{layer}.output"
            )
        return states

    def _attention(self, states: Vectors, layer: str) -> Vectors:
        by_head = (*states.shape[:2], self._shape.num_attention_heads, -1)
        query, key, value = (
            self._linear(states, f"{layer}.attention.self.{name}").reshape(by_head).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) / query.shape[-1] ** 0.5
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = (shares / shares.sum(axis=-1, keepdims=True)) @ value
        return mixed.swapaxes(1, 2).reshape(states.shape)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        flat = states.reshape(-1, states.shape[-1]) @ self._weights[f"{name}.weight"].T
        flat += self._weights[f"{name}.bias"]
        return flat.reshape(*states.shape[:2], -1)

    def _normalised(self, states: Vectors, name: str) -> Vectors:
        centred: Vectors = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=-1, keepdims=True) + self._shape.layer_norm_eps)
        return centred * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths


def _gelu(x: Vectors) -> Vectors:
    """By its usual approximation, since NumPy has no erf."""
    gate: Vectors = np.tanh(x * (0.7978846 + 0.0356774 * x * x))
    return 0.5 * x * (1 + gate)


def _mapped(path: Path) -> dict[str, Vectors]:
    """The weights, left on disk: four fifths are rows for words, of which a query reads a few."""
    with path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    header = msgspec.json.decode(data[8:start], type=dict[str, object])
    header.pop("__metadata__", None)
    return {
        name: np.ndarray(tensor.shape, np.float32, data, start + tensor.data_offsets[0])
        for name, tensor in msgspec.convert(header, dict[str, _Tensor]).items()
        if tensor.dtype == "F32"
    }
