"""A sentence encoder of the BERT family, run by ONNX Runtime with 8-bit weights.

The graph is built here from the model's safetensors, since few models are published in any other form.
"""

import mmap
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from blogspider.text.models import ModelUnavailable

Vectors = NDArray[np.float32]

LONGEST_TEXT = 32  # Tokens. Labels and subjects are a few words.
BATCH = 64
_LARGEST_WEIGHT = 63  # With all eight bits, the sums overflow on x86 processors that lack VNNI.
_NONSENSE = ("뷁뛣", "켜훙푸", "솨몌듀", "퓨댜", "qzxv")
_FUSED = "com.microsoft"  # The domain of the runtime's own operators.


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
            shape = msgspec.json.decode((folder / "config.json").read_bytes(), type=_Shape)
            if (shape.model_type, shape.hidden_act) != ("bert", "gelu"):
                raise ModelUnavailable(f"it is of the type {shape.model_type}, and not a BERT model")
            self._weights = _mapped(folder / "model.safetensors")
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self._session = _Graph(shape, self._weights).session()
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
        states: Vectors = self._session.run(None, {"embedded": embedded})[0]
        return states


class _Graph:
    """The model from its embeddings on. Each method adds operators, and returns the name of their output."""

    def __init__(self, shape: _Shape, weights: Mapping[str, Vectors]) -> None:
        self._shape, self._weights = shape, weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def session(self) -> Any:
        states = self._normalised("embedded", "embeddings")
        for number in range(self._shape.num_hidden_layers):
            states = self._layer(states, f"encoder.layer.{number}")
        ends = ([helper.make_tensor_value_info(end, TensorProto.FLOAT, None)] for end in ("embedded", states))
        graph = helper.make_graph(self._nodes, "encoder", next(ends), next(ends), self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=8)
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry(
            "session.intra_op.allow_spinning", "0"
        )  # The engine needs the cores.
        return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def _layer(self, states: str, name: str) -> str:
        asked = [self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        mixed = self._add(
            "MultiHeadAttention", *asked, domain=_FUSED, num_heads=self._shape.num_attention_heads
        )
        states = self._output(states, mixed, f"{name}.attention.output")
        inner = self._add("Gelu", self._linear(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._output(states, inner, f"{name}.output")

    def _output(self, states: str, change: str, name: str) -> str:
        return self._normalised(self._add("Add", states, self._linear(change, f"{name}.dense")), name)

    def _linear(self, states: str, name: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        scale = np.abs(weight).max(axis=0).clip(1e-12) / _LARGEST_WEIGHT
        rounded, zero = np.round(weight / scale).astype(np.int8), np.zeros(len(scale), np.int8)
        constants = map(self._constant, (rounded, scale, zero, self._weights[f"{name}.bias"]))
        return self._add("DynamicQuantizeMatMul", states, *constants, domain=_FUSED)

    def _normalised(self, states: str, name: str) -> str:
        constants = (self._constant(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self._add("LayerNormalization", states, *constants, epsilon=self._shape.layer_norm_eps)

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant {len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values, name))
        return name


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths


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
