"""A published encoder that stays as it is, with a low-rank change to each linear layer."""

from typing import Any

import torch
from torch import Tensor, nn

from verbeam.formatting.base_models import load_encoder


class AdaptedLinear(nn.Module):
    """base + up × down, as in Hu et al.'s LoRA."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        narrow = rows @ self.down.to(rows.dtype).T
        outputs: Tensor = self.base(rows).addmm_(narrow, self.up.to(rows.dtype).T)
        return outputs.unflatten(0, inputs.shape[:-1])

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        self.base.weight += (self.up @ self.down).to(self.base.weight.dtype)
        return self.base


class AdaptedEncoder(nn.Module):
    """A word's state is that of its first piece beside that of its last."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.model = load_encoder(settings["base"]).requires_grad_(False).eval()
        self.width: int = 2 * self.model.config.hidden_size
        for name, layer in list(self.model.named_modules()):
            if isinstance(layer, nn.Linear):
                self.model.set_submodule(name, AdaptedLinear(layer, settings["rank"]))

    def train(self, mode: bool = True) -> "AdaptedEncoder":
        # No text is seen twice, so dropout would only cost time.
        return super().train(False)

    def cast_base(self, dtype: torch.dtype) -> None:
        for parameter in self.model.parameters():
            if not parameter.requires_grad:
                parameter.data = parameter.data.to(dtype)

    def forward(self, ids: Tensor, lengths: Tensor, first_pieces: Tensor) -> Tensor:
        lengths = lengths.to(ids.device)[:, None]
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        following = nn.functional.pad(first_pieces[:, 1:], (0, 1))
        last_pieces = torch.where(following > 0, following, lengths - 1) - 1
        ends = [states.take_along_dim(at[..., None], 1) for at in (first_pieces, last_pieces)]
        return torch.cat(ends, -1).float()
