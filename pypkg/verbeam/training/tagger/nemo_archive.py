"""Reads a Thutmose tagger from a .nemo file. Nothing is unpacked to disk and no code is run."""

import io
import json
import pickle
import tarfile
import zlib
from pathlib import PurePosixPath
from typing import Any

import torch

from verbeam.extras import require
from verbeam.files import StrPath
from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.network import TaggerNetwork

# Ours, and NeMo's.
_PREFIXES = {
    "encoder.model.": "bert_model.",
    "heads.tags.": "logits.mlp.layer0.",
    "heads.classes.": "semiotic_logits.mlp.layer0.",
}


def read_nemo(path: StrPath, language: str | None = None) -> TaggerModel:
    yaml = require("yaml", "train")
    try:
        with tarfile.open(path) as archive:
            config = yaml.safe_load(_member(archive, "model_config.yaml"))
            model = _described(archive, config, language)
            weights = _weights(_member(archive, "model_weights.ckpt"))
    except (tarfile.TarError, EOFError, zlib.error):
        raise ValueError(f"{path} is not a .nemo file: it is not a whole tar archive") from None
    except (ValueError, yaml.YAMLError) as error:
        raise ValueError(f"cannot import {path}: {error}") from None
    for name, expected in TaggerNetwork(model).state_dict().items():
        ours = next(prefix for prefix in _PREFIXES if name.startswith(prefix))
        theirs = _PREFIXES[ours] + name.removeprefix(ours)
        found = weights.get(theirs)
        if not isinstance(found, torch.Tensor) or found.shape != expected.shape:
            raise ValueError(
                f"cannot import {path}: it has no weight {theirs} of shape {list(expected.shape)}"
            )
        model.tensors[name] = found.detach().float().contiguous().numpy()
    return model


def _member(archive: tarfile.TarFile, name: str) -> bytes:
    """The file of this name, which may have the hexadecimal prefix that NeMo gives artifacts."""
    for member in archive.getmembers():
        own = PurePosixPath(member.name).name
        if member.isfile() and name in (own, own.partition("_")[2]):
            file = archive.extractfile(member)
            assert file
            return file.read()
    raise ValueError(f"it has no {name}, so it is not a Thutmose tagger")


def _described(archive: tarfile.TarFile, config: Any, language: str | None) -> TaggerModel:
    def setting(*keys: str) -> str:
        value = config
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    def artifact(usual_name: str, *keys: str) -> str:
        named = setting(*keys)
        name = named.removeprefix("nemo:") if named.startswith("nemo:") else usual_name
        return _member(archive, name).decode("utf-8-sig")

    heads = {
        "tags": artifact("label_map.txt", "label_map").split(),
        "classes": artifact("semiotic_classes.txt", "semiotic_classes").split(),
    }
    encoder = json.loads(artifact("encoder_config.json", "language_model", "config_file"))
    if not isinstance(encoder, dict) or "model_type" not in encoder:
        raise ValueError("its encoder's config has no model_type")
    pieces = artifact("vocab.txt", "tokenizer", "vocab_file").removesuffix("\n").split("\n")
    vocabulary = {piece.removesuffix("\r"): index for index, piece in enumerate(pieces)}
    if missing := {"[CLS]", "[SEP]", "[UNK]"} - vocabulary.keys():
        raise ValueError(f"its vocabulary has no {min(missing)}; only WordPiece is supported")
    # Words arrive in lower case anyway, but an uncased model also expects no accents.
    uncased = not any(piece.isupper() for piece in pieces if len(piece) == 1)
    word_piece = require("tokenizers", "train").BertWordPieceTokenizer
    return TaggerModel(
        encoder={"type": "transformers", "config": encoder},
        heads=heads,
        vocabulary=word_piece(vocabulary, lowercase=uncased).to_str(),
        language=language or setting("lang") or "en",
    )


def _weights(checkpoint: bytes) -> dict[str, Any]:
    try:
        weights = torch.load(io.BytesIO(checkpoint), map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError):
        weights = None
    if not isinstance(weights, dict):
        raise ValueError("model_weights.ckpt is damaged, or holds more than weights")
    return weights
