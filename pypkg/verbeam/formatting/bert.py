"""The BERT family of Hugging Face encoders in numpy, so that they too run without torch."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.formatting.model_folder import TaggerModel
from verbeam.formatting.runtime import (
    DECISION_SIZE,
    Floats,
    batches,
    decide,
    over_sentences,
    weight,
)
from verbeam.formatting.word_pieces import Encoded, TransformerPieces

_POSITIONS = 1024


class _Layout(NamedTuple):
    # The names of these settings: width, inner width, layers, attention heads, activation.
    settings: str
    layer: str
    # Query, key, value, attention's output and norm, then the two dense layers and their norm.
    parts: str


_BERT = _Layout(
    "hidden_size intermediate_size num_hidden_layers num_attention_heads hidden_act",
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT = _Layout(
    "dim hidden_dim n_layers n_heads activation",
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm ffn.lin1 "
    "ffn.lin2 output_layer_norm",
)
_LAYOUTS = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}


def supports(config: dict[str, Any]) -> bool:
    layout = _LAYOUTS.get(config.get("model_type", ""))
    if layout is None:
        return False
    *sizes, activation = layout.settings.split()
    return (
        all(name in config for name in [*sizes, "vocab_size", "max_position_embeddings"])
        and config.get(activation, "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


class BertTagger:
    def __init__(self, model: TaggerModel, heads: list[str]) -> None:
        config = model.encoder["config"]
        layout = _LAYOUTS[config["model_type"]]
        width, inner, layers, self._attention_heads = map(config.get, layout.settings.split()[:4])
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._pieces = TransformerPieces(model.vocabulary)

        def layer(name: str, *shape: int) -> tuple[Floats, Floats]:
            return weight(model, f"{name}.weight", *shape), weight(model, f"{name}.bias", shape[0])

        def table(name: str, rows: int) -> Floats:
            return weight(model, f"encoder.model.embeddings.{name}_embeddings.weight", rows, width)

        self._words = table("word", config["vocab_size"])
        self._positions = table("position", config["max_position_embeddings"])
        if config["model_type"].endswith("roberta"):
            self._positions = self._positions[config.get("pad_token_id", 1) + 1 :]
        if layout is _BERT:
            self._positions += table("token_type", config.get("type_vocab_size", 2))[0]
        self._first_norm = layer("encoder.model.embeddings.LayerNorm", width)
        shapes = [*[(width, width)] * 4, (width,), (inner, width), (width, inner), (width,)]
        self._layers = [
            [
                layer(f"encoder.model.{layout.layer}.{depth}.{part}", *shape)
                for part, shape in zip(layout.parts.split(), shapes, strict=True)
            ]
            for depth in range(layers)
        ]
        self._heads = {h: layer(f"heads.{h}", len(model.heads[h]), width) for h in heads}

    def network(self) -> _core.Network:
        return over_sentences(self._decide)

    def logits(self, sentences: list[list[str]]) -> dict[str, Floats]:
        """Each head's logits for all the words, one sentence after another."""
        encoded = self._pieces.encode(sentences)
        states = self._encode(encoded)
        sentence, word = _word_indices(np.array([len(words) for words in sentences]))
        states = states[sentence, encoded.first_pieces[sentence, word]]
        return {name: _dense(states, head) for name, head in self._heads.items()}

    def _decide(self, sentences: list[list[str]]) -> NDArray[np.int16]:
        counts = np.array([len(words) for words in sentences], np.int64)
        starts = counts.cumsum() - counts
        out = np.empty((counts.sum(), DECISION_SIZE), np.int16)
        for windows in batches(counts, _POSITIONS):
            sentence, word = _word_indices(counts[windows])
            logits = self.logits([sentences[i] for i in windows])
            out[starts[windows][sentence] + word] = decide(logits, len(word))
        return out

    def _encode(self, encoded: Encoded) -> Floats:
        count, length = encoded.ids.shape
        if length > len(self._positions):
            raise ValueError(f"the encoder reads {len(self._positions)} pieces, not {length}")
        padding = np.arange(length) >= encoded.lengths[:, None]
        mask = np.where(padding, np.float32(-np.inf), np.float32(0))[:, None, None]
        states = self._norm(self._words[encoded.ids] + self._positions[:length], self._first_norm)
        for *projections, merge, first_norm, widen, narrow, second_norm in self._layers:
            query, key, value = (
                _dense(states, part)
                .reshape(count, length, self._attention_heads, -1)
                .swapaxes(1, 2)
                for part in projections
            )
            scores = query @ key.swapaxes(2, 3) / math.sqrt(key.shape[3]) + mask
            shares = np.exp(scores - scores.max(-1, keepdims=True))
            mixed = (shares @ value / shares.sum(-1, keepdims=True)).swapaxes(1, 2)
            states = self._norm(states + _dense(mixed.reshape(states.shape), merge), first_norm)
            states = self._norm(states + _dense(_gelu(_dense(states, widen)), narrow), second_norm)
        return states

    def _norm(self, states: Floats, layer: tuple[Floats, Floats]) -> Floats:
        centred = states - states.mean(-1, keepdims=True)
        spread = np.sqrt((centred * centred).mean(-1, keepdims=True) + np.float32(self._epsilon))
        normed: Floats = centred / spread * layer[0] + layer[1]
        return normed


def _word_indices(counts: NDArray[np.int64]) -> tuple[NDArray[np.intp], ...]:
    return np.nonzero(np.arange(counts.max()) < counts[:, None])


def _dense(states: Floats, layer: tuple[Floats, Floats]) -> Floats:
    rows = states.reshape(-1, states.shape[-1]) @ layer[0].T + layer[1]
    return rows.reshape(*states.shape[:-1], -1)


def _gelu(x: Floats) -> Floats:
    # numpy has no erf. This is formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7.
    size = np.abs(x)
    t = 1 / (1 + 0.3275911 / math.sqrt(2) * size)
    series = 0.254829592 + t * (
        -0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))
    )
    return np.asarray(np.maximum(x, 0) - 0.5 * size * t * series * np.exp(-0.5 * x * x), np.float32)
