"""The encoder: getting it, doing without it, and what it adds to a search."""

import hashlib
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from blogspider.config import Encoding
from blogspider.text import models
from blogspider.text.encoder import Encoder
from rank_jobs import labels
from search_ui.search import Search, Searcher
from tests.ranking.collection import blog, filler, load, names, others, post, rank
from tests.support.serving import Server

WORDS = ["[UNK]", "tea", "cha", "kayak", "chess"]
WIDTH = 16


def writing(name, topic, language="en", text=""):
    posts = [post(topic, f"{topic}, {text} {filler(f'{name}{n}')}", tags=[topic]) for n in range(8)]
    return blog(name, posts + others(name, 2), language)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A model of no layers, to which "cha" is "tea" and all other words differ."""
    folder = tmp_path_factory.mktemp("toy")
    shape = {"num_hidden_layers": 0, "num_attention_heads": 1, "layer_norm_eps": 1e-12}
    (folder / "config.json").write_text(json.dumps({"model_type": "bert", "hidden_act": "gelu", **shape}))
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Replace", "pattern": {"String": "."}, "content": ""},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    tensors = {
        "word_embeddings.weight": np.eye(WIDTH)[[0, 1, 1, 2, 3]],
        "position_embeddings.weight": np.zeros((32, WIDTH)),
        "token_type_embeddings.weight": np.zeros((1, WIDTH)),
        "LayerNorm.weight": np.ones(WIDTH),
        "LayerNorm.bias": np.zeros(WIDTH),
    }
    header, data = {}, b""
    for name, values in tensors.items():
        start, data = len(data), data + values.astype("<f4").tobytes()
        header[f"embeddings.{name}"] = {
            "dtype": "F32",
            "shape": values.shape,
            "data_offsets": [start, len(data)],
        }
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    return folder


class Hub(Server):
    """A model hub that has one folder's files under any name, or answers 502."""

    def __init__(self, folder):
        self.folder, self.is_down, self.requests = folder, False, 0
        super().__init__()

    def answer(self, handler):
        self.requests += 1
        file = self.folder / handler.path.rpartition("/")[2]
        if self.is_down or not file.is_file():
            return handler.reply(502 if self.is_down else 404, {})
        data = file.read_bytes()
        return handler.reply(200, {"x-repo-commit": "a" * 40, "etag": hashlib.sha1(data).hexdigest()}, data)


def test_rank_fetches_the_model_once_and_a_failure_fails_nothing(toy, store, cli, env, tmp_path):
    load(store, [writing("leaf", "tea"), writing("boat", "kayak")])
    with Hub(toy) as hub:
        env.update(BLOGSPIDER_MODEL="someone/toy", HF_ENDPOINT=hub.url, HF_HUB_CACHE=str(tmp_path))
        hub.is_down = True
        assert cli("rank", check=True).stderr.count("No encoder: someone/toy cannot be used") == 1
        assert hub.requests == 1  # It is not tried again and again.
        hub.is_down = False
        assert "The encoder is not ready" in cli("search", "cha", check=True).stdout
        assert hub.requests == 1
        assert "Downloading the encoder someone/toy" in cli("rank", check=True).stderr
        fetched = hub.requests
        assert "ncod" not in cli("rank", check=True).stderr
        assert "1 blog for cha\nAlso searched: tea" in cli("search", "cha", check=True).stdout
        assert hub.requests == fetched


def test_a_label_is_encoded_once_and_a_running_searcher_picks_it_up(toy, store):
    load(store, [writing("leaf", "tea"), writing("boat", "kayak")])
    rank(store)
    searcher, lines = Searcher(store, Encoding(str(toy))), []
    assert not searcher.blogs(Search("cha")).blogs
    assert searcher.blogs(Search("tea")).reading.notice is None  # Words are enough for it.
    labels.encode_leading(store, str(toy), lines.append)
    assert names(searcher.blogs(Search("cha"))) == ["leaf"]
    assert searcher.posts(Search("cha")).total == 8
    assert not searcher.blogs(Search('"cha"')).blogs
    assert not searcher.blogs(Search(searcher.blogs(Search("cha")).reading.as_typed)).blogs
    load(store, [writing("board", "chess")])
    rank(store, full=True)
    labels.encode_leading(store, str(toy), lines.append)
    assert list(map(str, lines)) == ["Encoding 2 topics...", "Encoding 1 topic..."]


@pytest.mark.parametrize("name", models.FILES)
@pytest.mark.parametrize("content", [None, b"", b"\x08\0\0\0\0\0\0\0{}      "])
def test_a_damaged_model_is_named_as_such(toy, tmp_path, name, content):
    folder = shutil.copytree(toy, tmp_path / "model")
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(models.ModelUnavailable, match="incomplete or damaged"):
        Encoder(folder)


@pytest.fixture(scope="module")
def real_model():
    model = Encoding().model
    try:
        return str(models.local_folder(model) or models.download(model))
    except models.ModelUnavailable as cause:
        give_up = pytest.fail if os.environ.get("BLOGSPIDER_TEST_MODEL") == "required" else pytest.skip
        return give_up(f"No encoder, as {cause}.")


@pytest.fixture(scope="module")
def searcher(make_store, real_model):
    store = make_store()
    load(
        store,
        [
            writing("kitchen", "cooking"),
            writing("purse", "personal finance", text="money money savings"),
            writing("stage", "music"),
            writing("trips", "여행", "ko"),
            writing("league", "야구", "ko"),
        ],
    )
    rank(store)
    labels.encode_leading(store, real_model, print)
    return Searcher(store, Encoding(real_model))


@pytest.mark.parametrize(
    ("q", "language", "found", "read"),
    [
        ("요리", "en", "kitchen", "cooking"),
        ("요리 블로그 추천해줘", None, "kitchen", "cooking"),
        ("travel", "ko", "trips", "여행"),
        ("baseball", None, "league", "야구"),
        ("managing my money", None, "purse", "personal finance"),
    ],
)
def test_other_words_and_the_other_language(searcher, q, language, found, read):
    results = searcher.blogs(Search(q, language=language, mentions=False))
    assert names(results) == [found]
    assert ("meaning", read) in [(change.kind, change.read) for change in results.reading.changes]


@pytest.mark.parametrize("q", ["violin", "dentistry", "바둑", "켜훙푸"])
def test_an_absent_topic_stays_absent(searcher, q):
    assert not searcher.blogs(Search(q)).blogs


def test_a_sister_topic_is_offered(searcher):
    assert [topic.label for topic in searcher.blogs(Search("violin")).near] == ["music"]


def test_a_text_gets_all_but_the_same_vector_in_any_batch(real_model):
    encoder, texts = Encoder(models.local_folder(real_model)), ["tea", "여행", "personal finance", "beer"]
    assert encoder.encode(texts) == pytest.approx(np.vstack([encoder.encode([t]) for t in texts]), abs=0.03)


def test_the_runtime_keeps_no_device_id_and_no_events_to_report(tmp_path):
    unset = ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME")
    env = {name: value for name, value in os.environ.items() if name not in unset} | {"HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", "import blogspider.text.encoder"], env=env, check=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []
