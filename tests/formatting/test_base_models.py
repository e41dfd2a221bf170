"""An adapter's folder, and where its base comes from."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from tiny_base import embed_large_tagger, random_adapter, save_base, transformers
from verbeam import Formatter
from verbeam.formatting.base_models import BASE_FILES, BASE_VARIABLE
from verbeam.formatting.model_folder import read_model, write_model

TEXT = "we paid five dollars on may third"


@pytest.fixture
def base(tmp_path, monkeypatch):
    monkeypatch.delenv(BASE_VARIABLE, raising=False)
    return save_base(tmp_path / "base")


@pytest.fixture
def hub(base):
    """Serves `base` under any name, and lists what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = base / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


FETCH = """
import os, sys
from verbeam.formatting.base_models import base_folder

print(*sorted(os.listdir(base_folder("nobody/first"))))
print(base_folder("nobody/first").name)
os.rename(sys.argv[1] + "/model.safetensors", sys.argv[1] + "/pytorch_model.bin")
base_folder("nobody/pickled")
"""


def test_a_base_is_downloaded_once_and_only_as_safetensors(base, hub, tmp_path):
    address, asked = hub
    # The hub's library reads these when it is imported.
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment = kept | settings | {"no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", FETCH, base]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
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
