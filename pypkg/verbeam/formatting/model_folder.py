"""A tagger on disk: settings, vocabulary and weights, read and written without torch."""

import json
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from verbeam.embedded import tagger_folder
from verbeam.files import StrPath, replacing

FORMAT = "verbeam-tagger"
VERSION = 2

MARKS = ["", ",", ".", "?"]
CASES = ["lower", "capital", "upper", "mixed"]

# The file that holds each kind of encoder's vocabulary. An adapter uses its base's.
_VOCABULARY_FILES = {"compact": "vocab.txt", "transformers": "tokenizer.json", "adapter": None}
_SCALE = ".scale"


@dataclass
class TaggerModel:
    """Everything in a model folder."""

    # "type" is "compact", with its sizes, or "transformers", with that library's "config", or
    # "adapter", with its "rank", the name of its "base" and perhaps a "base_fingerprint".
    encoder: dict[str, Any]
    # The labels of "tags", "spans", "classes", "marks" and "cases". A model may lack any of them.
    heads: dict[str, list[str]]
    # The text of vocab.txt or tokenizer.json. An adapter has none.
    vocabulary: str
    language: str = "en"
    mixed_case: list[str] = field(default_factory=list)
    # As stored: `weight` gives the values.
    tensors: dict[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def weight_names(self) -> list[str]:
        return [name for name in self.tensors if not name.endswith(_SCALE)]

    def weight(self, name: str) -> NDArray[np.float32]:
        values = self.tensors[name].astype(np.float32)
        if name + _SCALE in self.tensors:
            values *= self.tensors[name + _SCALE][:, None]
        return values

    def shrink(self) -> None:
        """Keep embedding tables as int8 with a scale for each row, and the rest as float16."""
        for name in self.weight_names:
            values = self.weight(name)
            if name in ("encoder.pieces.weight", "encoder.pairs.weight"):
                scale = np.maximum(np.abs(values).max(axis=1) / 127, 1e-4).astype(np.float16)
                self.tensors[name + _SCALE] = scale
                steps = np.rint(values / scale[:, None])
                self.tensors[name] = steps.clip(-127, 127).astype(np.int8)
            else:
                self.tensors[name] = values.astype(np.float16)


def read_model(model: StrPath) -> TaggerModel:
    """Open a model folder, or the embedded model "en" or "en-large"."""
    folder = tagger_folder(model)
    if not (folder / "tagger.json").is_file():
        raise FileNotFoundError(f"{folder} is not a tagger's folder: it has no tagger.json")
    try:
        settings = json.loads((folder / "tagger.json").read_text("utf-8-sig"))
        if settings["format"] != FORMAT:
            raise ValueError(f"its format is {settings['format']!r}")
        if settings["version"] > VERSION:
            raise ValueError(f"its version, {settings['version']}, needs a newer verbeam")
        vocabulary_file = _VOCABULARY_FILES[settings["encoder"]["type"]]
        result = TaggerModel(
            encoder=settings["encoder"],
            heads=settings["heads"],
            vocabulary=(folder / vocabulary_file).read_text("utf-8-sig") if vocabulary_file else "",
            language=settings["language"],
            mixed_case=(folder / "mixed_case.txt").read_text("utf-8-sig").split(),
            tensors=load_file(folder / "model.safetensors"),
        )
        _check_sizes(result)
    except KeyError as error:
        raise ValueError(f"cannot read the tagger in {folder}: {error} is missing") from None
    except (ValueError, TypeError, SafetensorError) as error:
        raise ValueError(f"cannot read the tagger in {folder}: {error}") from None
    return result


def _check_sizes(model: TaggerModel) -> None:
    rows = {f"heads.{head}.weight": len(labels) for head, labels in model.heads.items()}
    if model.encoder["type"] == "compact":
        rows["encoder.pieces.weight"] = len(model.vocabulary.split())
        rows["encoder.pairs.weight"] = model.encoder["pair_buckets"]
    if model.encoder["type"] == "adapter":
        base, rank = model.encoder["base"], model.encoder["rank"]
        if not (isinstance(base, str) and base):
            raise ValueError(f"its base must be a model's name or folder, not {base!r}")
        downs = [name for name in model.tensors if name.endswith(".down")]
        if not (isinstance(rank, int) and downs):
            raise ValueError(f"it holds no adapter of rank {rank!r}")
        rows |= dict.fromkeys(downs, rank)
    for name, expected in rows.items():
        if len(model.tensors[name]) != expected:
            raise ValueError(f"{name} has {len(model.tensors[name])} rows, not {expected}")


def write_model(model: TaggerModel, folder: StrPath) -> None:
    """Write a model's files into a folder. Any other files there stay."""
    # Without what version 2 brought, older releases can read it too.
    is_plain = model.encoder["type"] != "adapter" and "spans" not in model.heads
    settings = {
        "format": FORMAT,
        "version": 1 if is_plain else VERSION,
        "language": model.language,
        "encoder": model.encoder,
        "heads": model.heads,
    }
    files = {
        "model.safetensors": save(model.tensors),
        "mixed_case.txt": "".join(f"{word}\n" for word in model.mixed_case).encode(),
        "tagger.json": (json.dumps(settings, ensure_ascii=False, indent=1) + "\n").encode(),
    }
    if vocabulary_file := _VOCABULARY_FILES[model.encoder["type"]]:
        files[vocabulary_file] = model.vocabulary.encode()
    # All are written before any is replaced, so that a full disk leaves the old model whole.
    Path(folder).mkdir(parents=True, exist_ok=True)
    with ExitStack() as written:
        for name, content in files.items():
            written.enter_context(replacing(Path(folder) / name)).write_bytes(content)
