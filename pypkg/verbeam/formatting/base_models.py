"""Published encoders and their tokenizers, from the Hugging Face hub or from a folder."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from verbeam.extras import require
from verbeam.pretrained import load_pretrained, quiet

# Names a folder to read an adapter's base from, in place of the hub.
BASE_VARIABLE = "VERBEAM_BASE_MODEL"
ENCODER_FILES = ("config.json", "model.safetensors")
BASE_FILES = ("tokenizer.json", *ENCODER_FILES)


def base_folder(name: str) -> Path:
    """Where an adapter's base is, downloaded if need be. FileNotFoundError if it cannot be had."""
    try:
        return _folder(os.environ.get(BASE_VARIABLE) or name, BASE_FILES)
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"cannot get the tagger's base model ({error}); download {', '.join(BASE_FILES)} of"
            f" {name} from the Hugging Face hub into a folder, and set {BASE_VARIABLE} to it"
        ) from None


def load_base(settings: dict[str, Any]) -> Any:
    """The encoder that an adapter with these settings was trained on."""
    folder = base_folder(settings["base"])
    encoder = load_encoder(str(folder))
    expected = settings.get("base_fingerprint")
    if expected and fingerprint(encoder) != expected:
        raise ValueError(
            f"the weights in {folder} are not those of the {settings['base']} that the tagger's"
            " adapter was trained on"
        )
    return encoder


def fingerprint(encoder: Any) -> str:
    """Of each weight's first row, which any other training would have changed."""
    rows = (weight.detach().flatten()[: weight.shape[-1]] for weight in encoder.parameters())
    # Sorted, since releases of transformers name and order the weights as they like.
    content = b"".join(sorted(row.numpy().tobytes() for row in rows))
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def load_tokenizer(name: str) -> Any:
    transformers = require("transformers", "train")
    return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_encoder(name: str) -> Any:
    transformers = require("transformers", "large")
    folder = _folder(name, ENCODER_FILES)
    try:
        with quiet(transformers.logging):
            encoder, lacking = load_pretrained(transformers, "AutoModel", str(folder))
    except (OSError, ValueError, require("safetensors", "large").SafetensorError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ValueError(f"cannot load the encoder in {folder}: {reason}") from None
    # Sentence pooling is unused, and not every checkpoint has its weights.
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    if missing := [key for key in lacking if not key.startswith("pooler.")]:
        raise ValueError(f"the encoder in {folder} has no weights for {min(missing)}")
    return encoder


def _folder(name: str, files: Sequence[str]) -> Path:
    if not (Path(name).is_dir() or name.startswith((".", "/"))):
        return _downloaded(name, files)
    for file in files:
        if not (Path(name) / file).is_file():
            raise FileNotFoundError(f"there is no {Path(name) / file}")
    return Path(name)


def _downloaded(name: str, files: Sequence[str]) -> Path:
    hub = require("huggingface_hub", "large")

    def fetch(**options: bool) -> Path:
        paths = [Path(hub.hf_hub_download(name, file, **options)) for file in files]
        return paths[-1].parent

    with suppress(OSError, ValueError):
        return fetch(local_files_only=True)
    try:
        # This fails at once where there is no network. A download would keep trying.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, files[-1]))
        return fetch()
    # Each release of the hub's library passes on the errors of another HTTP client.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise FileNotFoundError(f"the hub did not give {name}: {reason}") from None
