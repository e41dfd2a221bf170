"""Chooses how a tagger runs: in C++ or in torch."""

import json
from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from verbeam import _core
from verbeam.extras import require
from verbeam.formatting.model_folder import TaggerModel

# In the order that the core and the kernel take them.
HEADS = ("tags", "spans", "classes", "marks", "cases")
# The int16 values in the record of csrc/text/tagger/decisions.h.
DECISION_SIZE = 4 * _core.TAG_CHOICES + 7

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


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


def decide(logits: Mapping[str, Floats], count: int) -> NDArray[np.int16]:
    """The records for `count` words, from each head's [words, labels] logits."""
    heads = [np.ascontiguousarray(logits.get(head, ()), np.float32) for head in HEADS]
    return np.frombuffer(_core.decide_words(count, heads), np.int16).reshape(count, DECISION_SIZE)


def over_sentences(
    decide_all: Callable[[list[list[str]]], NDArray[np.int16]],
    reach: tuple[int, int] | None = None,
) -> _core.Network:
    """A network that reads each window as a list of lower-case words.

    `reach` is the most words in a window's core, and how many more it has on each side.
    """

    def run(lengths: bytearray, words: list[str]) -> NDArray[np.int16]:
        ends = np.frombuffer(lengths, np.int64).cumsum().tolist()
        return decide_all([words[a:b] for a, b in zip([0, *ends], ends, strict=False)])

    return _core.Network.hosted(run, None, reach)


def batches(lengths: Integers, positions: int) -> Iterator[Integers]:
    """Indices of windows of like length, longest first, that pad to at most `positions`."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = int(lengths[order[0]])
        count = max(positions // longest, 1)
        if longest > 32:
            count = int((2 * lengths[order[:count]] > longest).sum())
        yield order[:count]
        order = order[count:]
