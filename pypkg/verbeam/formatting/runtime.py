"""Chooses how a tagger runs: in C++, in numpy, or in torch."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.extras import require
from verbeam.files import StrPath
from verbeam.formatting.model_folder import CASES, MARKS, TaggerModel, read_model

# In the order that the core and the kernel take them.
HEADS = ("tags", "spans", "classes", "marks", "cases")
# The int16 values in the record of csrc/text/tagger/decisions.h.
DECISION_SIZE = 4 * _core.TAG_CHOICES + 7

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


def open_model(model: StrPath | TaggerModel) -> TaggerModel:
    tagger = model if isinstance(model, TaggerModel) else read_model(model)
    for head, labels in ("marks", MARKS), ("cases", CASES):
        if tagger.heads.get(head, labels) != labels:
            raise ValueError(f"a tagger's {head} must be {labels}, not {tagger.heads[head]}")
    for head, labels in tagger.heads.items():
        if not 0 < len(labels) < 2**15:
            raise ValueError(f"a tagger has 1 to {2**15 - 1} {head}, not {len(labels)}")
    return tagger


def load_network(model: TaggerModel, with_tags: bool, device: str | None) -> _core.Network:
    heads = [head for head in HEADS[0 if with_tags else 3 :] if head in model.heads]
    if device is None or str(device) == "cpu":
        if model.encoder["type"] == "compact":
            return _compact_network(model, heads)
        from verbeam.formatting import bert

        if bert.supports(model.encoder["config"]):
            return bert.BertTagger(model, heads).network()
    require("torch", "gpu")
    from verbeam.formatting.torch_runtime import TorchTagger

    return TorchTagger(model, heads, device or "cpu").network()


def weight(model: TaggerModel, name: str, *shape: int) -> Floats:
    """A tensor that must be there, in that shape and finite."""
    _check_shape(model, name, shape)
    values = model.weight(name)
    if not np.isfinite(values).all():
        raise ValueError(f"the tagger's {name} holds values that are not finite")
    return values


def decide(logits: Mapping[str, Floats], count: int) -> NDArray[np.int16]:
    """The records for `count` words, from each head's [words, labels] logits."""
    heads = [np.ascontiguousarray(logits.get(head, ()), np.float32) for head in HEADS]
    return np.frombuffer(_core.decide_words(count, heads), np.int16).reshape(count, DECISION_SIZE)


def over_sentences(decide_all: Callable[[list[list[str]]], NDArray[np.int16]]) -> _core.Network:
    """A network that reads each window as a list of lower-case words."""

    def run(lengths: bytearray, words: list[str]) -> NDArray[np.int16]:
        ends = np.frombuffer(lengths, np.int64).cumsum().tolist()
        return decide_all([words[a:b] for a, b in zip([0, *ends], ends, strict=False)])

    return _core.Network.hosted(run, None)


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


def _check_shape(model: TaggerModel, name: str, shape: tuple[int, ...]) -> None:
    found = model.tensors[name].shape if name in model.tensors else "missing"
    if found != shape or 0 in shape:
        raise ValueError(f"the tagger's weights do not fit its settings: {name} is {found}")


def _compact_network(model: TaggerModel, heads: list[str]) -> _core.Network:
    try:
        names = "piece_width", "pair_width", "pair_buckets", "hidden", "layers", "width"
        piece_width, pair_width, buckets, hidden, layers, width = map(
            model.encoder.__getitem__, names
        )
    except KeyError as error:
        raise ValueError(f"the tagger's settings lack {error}") from None
    pieces = model.vocabulary.split()
    if layers < 1 or len(pieces) < 2:
        raise ValueError("the tagger has no layer or no vocabulary")

    def table(name: str, rows: int, columns: int) -> tuple[NDArray[Any], Floats | None]:
        # Tables are most of the model, so bytes stay bytes.
        if f"{name}.scale" in model.tensors and model.tensors[name].dtype == np.int8:
            _check_shape(model, name, (rows, columns))
            return model.tensors[name], weight(model, f"{name}.scale", rows)
        return weight(model, name, rows, columns), None

    def linear(name: str, outputs: int, inputs: int) -> tuple[Floats, Floats]:
        return weight(model, f"{name}.weight", outputs, inputs), weight(
            model, f"{name}.bias", outputs
        )

    lstms = []
    for depth in range(layers):
        inputs = 2 * hidden if depth else piece_width + pair_width
        for suffix in "l0", "l0_reverse":
            name = f"encoder.layers.{depth}.{{}}_{suffix}".format
            bias = sum(weight(model, name(part), 4 * hidden) for part in ("bias_ih", "bias_hh"))
            lstms.append((weight(model, name("weight_ih"), 4 * hidden, inputs), bias))
            # The recurrent product is added to the input's, so its bias only gives the size.
            lstms.append((weight(model, name("weight_hh"), 4 * hidden, hidden), bias))
    tables = (
        table("encoder.pieces.weight", len(pieces), piece_width),
        table("encoder.pairs.weight", buckets, pair_width),
    )
    rest = [
        linear("encoder.mix", width, 2 * hidden + piece_width + pair_width),
        *(linear(f"heads.{h}", len(model.heads[h]), width) if h in heads else None for h in HEADS),
    ]
    return _core.Network.compact(_core.CompactPieces("\n".join(pieces)), tables, lstms, rest)
