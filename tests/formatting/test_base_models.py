"""An adapter's folder, and where its base comes from."""

import json

import numpy as np
import pytest
from mock_hub import run_against, serving
from tiny_base import embed_large_tagger, random_adapter, save_base, transformers
from verbeam import Formatter
from verbeam.formatting.base_models import BASE_FILES, BASE_VARIABLE
from verbeam.formatting.model_folder import read_model, write_model

TEXT = "we paid five dollars on may third"


@pytest.fixture
def base(tmp_path, monkeypatch):
    monkeypatch.delenv(BASE_VARIABLE, raising=False)
    return save_base(tmp_path / "base")


FETCH = """
import os, sys
from verbeam.formatting.base_models import base_folder

print(*sorted(os.listdir(base_folder("nobody/first"))))
print(base_folder("nobody/first").name)
os.rename(sys.argv[1] + "/model.safetensors", sys.argv[1] + "/pytorch_model.bin")
base_folder("nobody/pickled")
"""


def test_a_base_is_downloaded_once_and_only_as_safetensors(base, tmp_path):
    with serving(base) as (address, asked):
        result = run_against(address, tmp_path, FETCH, base)
    assert result.stdout.split() == [*sorted(BASE_FILES), "1" * 40], result.stderr
    assert "download tokenizer.json, config.json, model.safetensors of nobody/pickled" in (
        result.stderr
    )
    files = [path.rpartition("/")[2] for path in asked if "nobody/first" in path]
    # A HEAD and a GET for each, after one to see that the hub is there.
    assert sorted(files) == sorted([*BASE_FILES, *BASE_FILES, "model.safetensors"])
    assert [path for path in asked if "pickled" in path] == [
        "/nobody/pickled/resolve/main/model.safetensors"
    ]


def test_a_folder_holds_the_adapter_alone_and_opens_in_silence(base, tmp_path, capfd):
    model = random_adapter(base)
    write_model(model, tmp_path / "tagger")
    names = {path.name for path in (tmp_path / "tagger").iterdir()}
    assert names == {"tagger.json", "model.safetensors", "mixed_case.txt"}
    assert json.loads((tmp_path / "tagger" / "tagger.json").read_text())["version"] == 2
    verbosity = transformers.logging.get_verbosity()
    capfd.readouterr()
    assert Formatter(tmp_path / "tagger").format(TEXT) == Formatter(model).format(TEXT)
    assert capfd.readouterr().err == ""
    assert transformers.logging.get_verbosity() == verbosity


def test_the_variable_names_a_copy_of_the_base_and_no_other_model(base, tmp_path, monkeypatch):
    model = random_adapter(base)
    expected = Formatter(model).format(TEXT)
    # Saved again, it has other names for its weights, and no pretraining head.
    transformers.AutoModel.from_pretrained(base).save_pretrained(tmp_path / "copy")
    (base / "tokenizer.json").rename(tmp_path / "copy" / "tokenizer.json")
    with pytest.raises(FileNotFoundError, match=rf"no .*tokenizer\.json.* set {BASE_VARIABLE}"):
        Formatter(model)
    monkeypatch.setenv(BASE_VARIABLE, str(tmp_path / "copy"))
    assert Formatter(model).format(TEXT) == expected
    monkeypatch.setenv(BASE_VARIABLE, str(save_base(tmp_path / "other", seed=1)))
    with pytest.raises(ValueError, match="other are not those of"):
        Formatter(model)
    del model.encoder["base_fingerprint"]
    assert Formatter(model).format(TEXT) != expected
    monkeypatch.setenv(BASE_VARIABLE, str(save_base(tmp_path / "wider", width=32)))
    with pytest.raises(ValueError, match="do not fit its settings"):
        Formatter(model)


@pytest.mark.parametrize("name", BASE_FILES)
def test_a_damaged_base_is_refused(base, name):
    model = random_adapter(base)
    (base / name).write_bytes((base / name).read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"cannot (load the encoder|read the tagger's tokenizer)"):
        Formatter(model)


def test_a_base_that_names_a_pickle_is_refused(base):
    model = random_adapter(base)
    config = json.loads((base / "config.json").read_text())
    config["transformers_weights"] = "adapter_model.bin"
    (base / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match=r"must be safetensors files, unlike adapter_model\.bin"):
        Formatter(model)


UP = "encoder.model.encoder.layer.1.output.dense.up"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda model: model.encoder.update(rank=10**9), "2 rows, not 1000000000"),
        (lambda model: model.encoder.update(base=5), "name or folder, not 5"),
        (lambda model: model.tensors.pop(UP), f"{UP} is missing"),
        (lambda model: model.tensors[UP].fill(np.inf), "not finite"),
        (lambda model: model.tensors.update(more=np.ones(3)), r"more is \(3,\)"),
    ],
)
def test_a_damaged_adapter_is_refused(base, tmp_path, damage, cause):
    model = random_adapter(base)
    damage(model)
    write_model(model, tmp_path / "tagger")
    with pytest.raises(ValueError, match=cause):
        Formatter(tmp_path / "tagger")


def test_en_large_is_the_embedded_adapter(tmp_path, monkeypatch):
    embed_large_tagger(tmp_path, monkeypatch)
    assert read_model("en-large").encoder["base"] == "nobody/tiny-base"
    assert Formatter("en-large", casing=False).format("we paid") == "we? paid?"
