"""The core's reader of a tagger's folder, and what it loads for each set of options."""

import json
import pickle
import random
import shutil
import struct
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from scripted_tagger import random_texts
from verbeam import Formatter, Word, _core
from verbeam.formatting.model_folder import CASES, MARKS, read_model, write_model

STORED = Path(__file__).parents[1] / "stored" / "version-1" / "tagger-compact"
TEXTS = random_texts(30, 12)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "caf\udce9")


def edit_settings(folder, change):
    settings = json.loads((folder / "tagger.json").read_text())
    change(settings)
    (folder / "tagger.json").write_text(json.dumps(settings))


def edit_header(folder, change):
    data = (folder / "model.safetensors").read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + size])
    change(header)
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(
        struct.pack("<Q", len(text)) + text + data[8 + size :]
    )


def unchecked(model):
    return Formatter(model, check=False).format_batch(TEXTS)


def test_the_embedded_model_needs_no_numpy():
    code = (
        "import sys, verbeam; print(verbeam.Formatter().format('we paid five dollars'));"
        "assert not {'numpy', 'torch', 'safetensors'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert done.stdout == "We paid $5.\n"


@pytest.mark.parametrize("stored_as", [np.float16, np.float64, np.int8])
def test_each_number_type_is_read_as_numpy_reads_it(tmp_path, stored_as):
    model = read_model(STORED)
    for name in model.weight_names:
        values = model.weight(name)
        model.tensors.pop(f"{name}.scale", None)
        if stored_as is not np.int8:
            model.tensors[name] = values.astype(stored_as)
        elif values.ndim == 2:
            # Powers of two, so that no product is rounded.
            scale = 2 ** np.ceil(np.log2(np.abs(values).max(axis=1) / 127 + 1e-4))
            model.tensors[name] = np.rint(values / scale[:, None]).astype(np.int8)
            model.tensors[f"{name}.scale"] = scale.astype(np.float32)
    write_model(model, tmp_path)
    model.tensors = {name: np.asfortranarray(model.weight(name)) for name in model.weight_names}
    assert unchecked(tmp_path) == unchecked(model) != TEXTS


def test_any_json_that_python_writes_is_read(folder):
    expected = unchecked(folder)
    extra = [None, True, False, -0.5e-7, 1e300, 10**30, float("nan"), -float("inf"), {}, [[]], ""]
    edit_settings(folder, lambda settings: settings.update(version=2, extra=extra))
    edit_header(folder, lambda header: header.update(__metadata__={"format": "np"}))
    assert unchecked(folder) == expected

    label = '"\\/\b\x7fé語😀'
    count = len(read_model(STORED).heads["tags"])
    edit_settings(folder, lambda settings: settings["heads"].update(tags=[f"_{label}_"] * count))
    assert Formatter(folder, check=False).explain(["one"])[0].tags == [f"_{label}_"]


@pytest.mark.parametrize(
    "text",
    [
        *["", "{", "[1,]", '{"a":1,}', '{"a" 1}', "{1:2}", "{} x", "01", "1.", "-", "1e", "+1"],
        *["tru", "1e999", '"a', '"\n"', '"\\x"', '"\\u12"', '"\\ud800"', '"\\udc00\\ud800"'],
        '{"a":1,"a":2}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_bad_json(folder, text):
    (folder / "tagger.json").write_text(text)
    with pytest.raises(ValueError, match=r"tagger\.json is not valid JSON: .* \(at line 1\)"):
        Formatter(folder)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.update(format="other"), "its format is 'other'"),
        (lambda s: s.update(version=3), "its version, 3, needs a newer verbeam"),
        (lambda s: s.update(version="1"), "version must be a whole number"),
        (lambda s: s.pop("language"), "'language' is missing"),
        (lambda s: s.update(heads=[]), "heads must be an object"),
        (lambda s: s["heads"].update(tags=[1]), "a label must be a string"),
        (lambda s: s["heads"].update(tags=[]), "1 to 32767 tags, not 0"),
        (lambda s: s["heads"].update(tags=["KEEP"] * 2**15), "1 to 32767 tags, not 32768"),
        (lambda s: s["heads"].update(marks=MARKS[::-1]), r"marks must be \['', ','"),
        (lambda s: s["heads"]["classes"].append("MORE"), r"heads.classes.weight is \[4, "),
        (lambda s: s["heads"].update(spans=["A"]), "heads.spans.weight is missing"),
        (lambda s: s["encoder"].pop("hidden"), "'hidden' is missing"),
        (lambda s: s["encoder"].update(layers=0), "layers must be from 1"),
        (lambda s: s["encoder"].update(layers=10**9), "do not fit its settings.* is missing"),
        (lambda s: s["encoder"].update(hidden=2**31 - 1), "do not fit its settings"),
        (lambda s: s["encoder"].update(hidden=-1), "hidden must be a whole number"),
        (lambda s: s["encoder"].update(pair_buckets=2**62), "pair_buckets must be a whole number"),
    ],
)
def test_bad_settings(folder, change, cause):
    edit_settings(folder, change)
    with pytest.raises(ValueError, match=f"cannot read the tagger in .*caf.*{cause}"):
        Formatter(folder)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dtype": "U8"}, "has the type 'U8'"),
        ({"dtype": "F64"}, "do not fit its type and shape"),
        ({"shape": [2**40, 2**40]}, "do not fit its settings"),
        ({"data_offsets": [0, 2**50]}, "cut short"),
        ({"data_offsets": [8, 0]}, "corrupt in its offsets"),
        ({"data_offsets": [0, 8]}, "corrupt in its offsets"),
        ({"data_offsets": []}, "corrupt in its offsets"),
    ],
)
def test_bad_tensors(folder, fields, cause):
    edit_header(folder, lambda header: header["encoder.mix.bias"].update(fields))
    with pytest.raises(ValueError, match=cause):
        Formatter(folder)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("vocab.txt", lambda data: data + b"\nmore", r"encoder\.pieces\.weight is \["),
        ("vocab.txt", lambda data: b"", "lacks the two reserved pieces"),
        ("mixed_case.txt", lambda data: b"\xff", r"mixed_case\.txt is not UTF-8"),
        ("model.safetensors", lambda data: b"", r"model\.safetensors: the file is cut short"),
        ("model.safetensors", lambda data: data[:-9], "cut short"),
        ("model.safetensors", lambda data: data + b"x", "corrupt in its length"),
        ("model.safetensors", lambda data: data[:-9000] + b"\xff" * 9000, "not finite"),
    ],
)
def test_damaged_files(folder, name, change, cause):
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ValueError, match=cause):
        Formatter(folder)


@pytest.mark.parametrize("name", [file.name for file in sorted(STORED.iterdir())])
def test_missing_files(folder, name):
    (folder / name).unlink()
    with pytest.raises(FileNotFoundError, match=name):
        Formatter(folder)


def test_changed_bytes_are_refused_or_harmless(folder):
    chance, refused = random.Random(0), 0
    for name in ["tagger.json", "model.safetensors"] * 100:
        data = bytearray((STORED / name).read_bytes())
        data[chance.randrange(min(len(data), 2500))] = chance.choice(b'0129"[]{},:-e \xff')
        (folder / name).write_bytes(data)
        try:
            assert Formatter(folder, itn=False).format("we paid").lower().startswith("we")
        except ValueError:
            refused += 1
        shutil.copy(STORED / name, folder)
    assert 100 < refused < 200


def test_a_formatter_outlives_its_folder(folder):
    formatter = Formatter(folder, check=False)
    for file in folder.iterdir():
        file.write_bytes(b"")
    assert formatter.format_batch(TEXTS) == unchecked(STORED)


def test_a_language_with_no_grammar_warns_once(folder):
    edit_settings(folder, lambda settings: settings.update(language="fr"))
    with pytest.warns(UserWarning, match="language, 'fr', so .* unchecked") as caught:
        assert Formatter(folder).format_batch(TEXTS) == unchecked(folder)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pickle.loads(pickle.dumps(Formatter(folder, itn=False)))
        Formatter()

    command = [sys.executable, "-m", "verbeam", "format", "--model", folder]
    done = subprocess.run(command, input="one\ntwo\n", check=True, capture_output=True, text=True)
    assert done.stderr == f"verbeam format: {caught[0].message}\n"


ALL = "tags spans classes marks cases"


@pytest.mark.parametrize(
    ("heads", "language", "keywords", "loaded"),
    [
        (ALL, "en", {}, {"own": "spans marks cases"}),
        (ALL, "en", {"check": False}, {"own": "tags classes marks cases"}),
        (ALL, "fr", {}, {"own": "tags classes marks cases"}),
        (ALL, "en", {"itn": False}, {"own": "marks cases"}),
        (ALL, "en", {"itn": False, "punctuation": False, "casing": False}, {}),
        ("tags classes", "en", {}, {"own": "tags classes"}),
        ("tags classes", "en", {"itn": False}, {}),
        ("marks cases", "en", {}, {"own": "marks cases", "other": "spans marks cases"}),
        ("marks cases", "en", {"itn": False}, {"own": "marks cases"}),
        ("marks", "en", {"punctuation": False}, {"other": "spans marks cases"}),
    ],
)
def test_only_the_heads_that_are_read_are_computed(heads, language, keywords, loaded):
    labels = {"tags": ["KEEP"], "spans": ["O"], "classes": ["PLAIN"]}
    labels |= {"marks": MARKS, "cases": CASES}
    asked = {}

    def tagger(name, own_heads, own_language):
        def load(wanted):
            asked[name] = " ".join(head for head in labels if head in wanted)
            return _core.Network.hosted(print, None, None)

        return _core.Tagger(own_language, {h: labels[h] for h in own_heads.split()}, [], load)

    options = _core.FormatterOptions()
    options.model = lambda: tagger("own", heads, language)
    options.numbers_model = lambda: tagger("other", ALL, "en")
    for name, value in keywords.items():
        setattr(options, name, value)
    _core.Formatter(options, Word)
    assert asked == loaded
