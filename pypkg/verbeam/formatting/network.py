"""The tagger in torch: one encoder, and a linear head for each kind of label."""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from verbeam.extras import require
from verbeam.formatting.adapter import AdaptedEncoder
from verbeam.formatting.model_folder import TaggerModel

PAIR_MULTIPLIER = 40503


class CompactEncoder(nn.Module):
    """Bidirectional LSTMs over words. Most weights are in look-up tables, which cost no time."""

    def __init__(self, sizes: dict[str, Any], piece_count: int) -> None:
        super().__init__()
        inputs, hidden = sizes["piece_width"] + sizes["pair_width"], sizes["hidden"]
        self.width: int = sizes["width"]
        self.pieces = nn.Embedding(piece_count, sizes["piece_width"])
        self.pairs = nn.Embedding(sizes["pair_buckets"], sizes["pair_width"])
        self.layers = nn.ModuleList(
            nn.LSTM(2 * hidden if depth else inputs, hidden, batch_first=True, bidirectional=True)
            for depth in range(sizes["layers"])
        )
        self.mix = nn.Linear(2 * hidden + inputs, self.width)

    def pair_ids(self, ids: Tensor) -> Tensor:
        """A hash of each word with the one before it."""
        starts = ids[..., 0]
        previous = nn.functional.pad(starts, (1, 0))[:, :-1]
        return (previous * PAIR_MULTIPLIER + starts) % self.pairs.num_embeddings

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        words = torch.cat([self.pieces(ids).sum(-2), self.pairs(self.pair_ids(ids))], -1)
        return self.in_context(words, lengths)

    def in_context(self, words: Tensor, lengths: Tensor | None) -> Tensor:
        states = words
        for depth, layer in enumerate(self.layers):
            if lengths is None:
                output = layer(states)[0]
            else:
                packed = pack_padded_sequence(states, lengths.cpu(), True, enforce_sorted=False)
                output = pad_packed_sequence(layer(packed)[0], True, 0, words.shape[1])[0]
            states = states + output if depth else output
        return torch.relu(self.mix(torch.cat([states, words], -1)))


class TransformerEncoder(nn.Module):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        transformers = require("transformers", "large")
        settings = transformers.AutoConfig.for_model(**config)
        self.width: int = settings.hidden_size
        self.model = transformers.AutoModel.from_config(settings, dtype=torch.float32)
        # Sentence pooling is unused, and not every checkpoint has its weights.
        if hasattr(self.model, "pooler"):
            self.model.pooler = None

    def forward(self, ids: Tensor, lengths: Tensor | None) -> Tensor:
        mask = None
        if lengths is not None:
            mask = torch.arange(ids.shape[1], device=ids.device) < lengths.to(ids.device)[:, None]
        states: Tensor = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        return states


class TaggerNetwork(nn.Module):
    """Takes the model's weights, if it has any yet."""

    def __init__(self, model: TaggerModel) -> None:
        super().__init__()
        adapted = model.encoder["type"] == "adapter"
        if model.tensors and not adapted:
            # On the meta device, settings that claim a huge size take no memory.
            with torch.device("meta"):
                _check_weights(model, *_parts(model))
        self.encoder, self.heads = _parts(model)
        if model.tensors:
            if adapted:
                _check_weights(model, self.encoder, self.heads)
            self.load_state_dict(
                {name: torch.from_numpy(model.weight(name)) for name in model.weight_names},
                strict=not adapted,
            )
        self.eval()

    def keep_heads(self, heads: Collection[str]) -> None:
        for head in set(self.heads) - set(heads):
            del self.heads[head]

    def forward(self, ids: Tensor, lengths: Tensor | None = None) -> dict[str, Tensor]:
        """Each head's logits, [batch, positions, labels]. No lengths means no padding."""
        states = self.encoder(ids, lengths)
        return {name: head(states) for name, head in self.heads.items()}


def own_weights(module: nn.Module) -> dict[str, Tensor]:
    """The module's state, without the weights of an adapter's base."""
    borrowed = {
        id(parameter)
        for encoder in module.modules()
        if isinstance(encoder, AdaptedEncoder)
        for parameter in encoder.parameters()
        if not parameter.requires_grad
    }
    state = module.state_dict(keep_vars=True)
    return {name: value.detach() for name, value in state.items() if id(value) not in borrowed}


Encoder = CompactEncoder | TransformerEncoder | AdaptedEncoder


def _parts(model: TaggerModel) -> tuple[Encoder, nn.ModuleDict]:
    encoder: Encoder
    if model.encoder["type"] == "compact":
        encoder = CompactEncoder(model.encoder, len(model.vocabulary.split()))
    elif model.encoder["type"] == "adapter":
        encoder = AdaptedEncoder(model.encoder)
    else:
        encoder = TransformerEncoder(model.encoder["config"])
    heads = {head: nn.Linear(encoder.width, len(labels)) for head, labels in model.heads.items()}
    return encoder, nn.ModuleDict(heads)


def _check_weights(model: TaggerModel, encoder: Encoder, heads: nn.ModuleDict) -> None:
    wanted = own_weights(nn.ModuleDict({"encoder": encoder, "heads": heads}))
    for name in sorted(wanted.keys() | model.weight_names):
        found = model.tensors[name].shape if name in model.tensors else "missing"
        if name not in wanted or found != wanted[name].shape:
            raise ValueError(f"the tagger's weights do not fit its settings: {name} is {found}")
        if not np.isfinite(model.tensors[name]).all():
            raise ValueError(f"the tagger's {name} holds values that are not finite")
