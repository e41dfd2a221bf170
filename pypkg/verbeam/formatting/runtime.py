"""Chooses how a tagger runs: in C++ or in torch."""

import json
from collections.abc import Mapping

import numpy as np
from safetensors.numpy import save

from verbeam import _core
from verbeam.extras import require
from verbeam.formatting.model_folder import TaggerModel


def load_network(
    model: TaggerModel, wanted: Mapping[str, list[str]], device: str | None, threads: int | None
) -> _core.Network:
    """A network that computes the `wanted` heads. Without `threads`, torch keeps its own number."""
    is_compact = model.encoder["type"] == "compact"
    if is_compact and str(device or "cpu") == "cpu":
        settings = json.dumps({"encoder": model.encoder, "heads": model.heads})
        weights = save({name: np.ascontiguousarray(t) for name, t in model.tensors.items()})
        return _core.Network.compact(settings, model.vocabulary, weights, wanted)
    require("torch", "gpu" if is_compact else "large")
    from verbeam.formatting.torch_runtime import TorchTagger

    return TorchTagger(model, list(wanted), device or "cpu", threads=threads).network()
