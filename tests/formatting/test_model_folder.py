import json

import numpy as np
import pytest
from verbeam.embedded import FOLDER
from verbeam.formatting.model_folder import TaggerModel, read_model, write_model
from verbeam.formatting.word_pieces import CompactPieces


@pytest.fixture
def model():
    chance = np.random.default_rng(0)
    rows = {"encoder.pieces.weight": 3, "encoder.pairs.weight": 5, "heads.tags.weight": 2}
    tensors = {name: chance.normal(size=(n, 16)).astype(np.float32) for name, n in rows.items()}
    tensors["encoder.pairs.weight"][0] = 0
    encoder, heads = {"type": "compact", "pair_buckets": 5}, {"tags": ["KEEP", "DELETE|_€<<"]}
    return TaggerModel(encoder, heads, "[NONE]\n[ENDING]\né\n", "fr", ["iPhone"], tensors)


def test_a_shrunk_model_comes_back_nearly_the_same(model, tmp_path):
    original = dict(model.tensors)
    model.shrink()
    write_model(model, tmp_path / "model")
    again = read_model(tmp_path / "model")
    assert (again.heads, again.vocabulary) == (model.heads, model.vocabulary)
    assert (again.language, again.mixed_case) == ("fr", ["iPhone"])
    assert again.tensors["encoder.pieces.weight"].dtype == np.int8
    assert sorted(again.weight_names) == sorted(original)
    for name, values in original.items():
        np.testing.assert_allclose(again.weight(name), values, atol=np.abs(values).max() / 200)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tagger.json", lambda text: text.replace(b'"version": ', b'"version": 9'), "newer"),
        ("tagger.json", lambda text: json.dumps([]).encode(), "cannot read"),
        ("vocab.txt", lambda text: text + b"more\n", "3 rows, not 4"),
        ("model.safetensors", lambda text: text[:-9], "cannot read"),
    ],
)
def test_damaged_folders(model, tmp_path, name, change, cause):
    write_model(model, tmp_path)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    with pytest.raises(ValueError, match=cause):
        read_model(tmp_path)


def test_a_spans_head_needs_version_2(model, tmp_path):
    model.heads["spans"] = ["", "money"]
    model.tensors["heads.spans.weight"] = model.tensors["heads.tags.weight"]
    write_model(model, tmp_path)
    assert json.loads((tmp_path / "tagger.json").read_text())["version"] == 2
    assert read_model(tmp_path).heads == model.heads


def test_a_word_is_its_longest_start_and_ending():
    pieces = CompactPieces("[NONE] [ENDING] walk w ##g ##ing")
    words = ["walk", "walking", "wog", "walks", "sing", "x" * 10_000]
    assert [pieces.word_ids(w) for w in words] == [(2, 0), (2, 5), (3, 4), (2, 1), (0, 5), (0, 1)]
    pieces = CompactPieces("[NONE] [ENDING] é 語 ##語")
    assert [pieces.word_ids(w) for w in ["éé", "é語語", "è"]] == [(2, 1), (2, 4), (0, 1)]


def test_the_embedded_model_has_all_heads_within_12_mb():
    assert read_model("en").heads.keys() == {"tags", "spans", "classes", "marks", "cases"}
    assert sum(file.stat().st_size for file in (FOLDER / "tagger-en").iterdir()) <= 12_000_000


def test_the_large_model_is_an_adapter_within_8_mb():
    model = read_model("en-large")
    assert (model.encoder["base"], model.heads.keys()) == (
        "FacebookAI/roberta-base",
        {"marks", "cases"},
    )
    assert sum(file.stat().st_size for file in (FOLDER / "tagger-en-large").iterdir()) <= 8_000_000
