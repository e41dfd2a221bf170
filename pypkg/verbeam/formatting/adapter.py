"""A published encoder that stays as it is, with a low-rank change to each linear layer."""

from typing import Any

import torch
from torch import Tensor, nn

from verbeam.formatting.base_models import load_base
from verbeam.formatting.int8 import Int8Linear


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
        return torch.unflatten(outputs, 0, inputs.shape[:-1])

    @torch.no_grad()
    def merged(self, sample: Tensor | None) -> nn.Module:
        """In int8, if there is a sample of its inputs."""
        weight = torch.addmm(self.base.weight, self.up, self.down)
        if sample is not None:
            return Int8Linear(weight, self.base.bias, sample)
        self.base.weight.data = weight
        return self.base


class AdaptedEncoder(nn.Module):
    """A word's state is that of its first piece beside that of its last."""

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.model = load_base(settings).requires_grad_(False).eval()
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

    def merge(self, int8: bool) -> None:
        """Fold the adapter into the base, after which it costs no time and cannot be trained."""
        layers = {n: m for n, m in self.model.named_modules() if isinstance(m, AdaptedLinear)}
        samples: dict[nn.Module, Tensor] = {}
        if int8:
            for layer in layers.values():
                layer.register_forward_pre_hook(lambda m, inputs: samples.update({m: inputs[0]}))
            # Any pieces bring out the same large channels.
            with torch.no_grad():
                self.model(input_ids=torch.arange(32)[None] ** 2 % self.model.config.vocab_size)
        for name, layer in layers.items():
            self.model.set_submodule(name, layer.merged(samples.pop(layer, None)))

    def forward(self, ids: Tensor, lengths: Tensor, first_pieces: Tensor) -> Tensor:
        lengths = lengths.to(ids.device)[:, None]
        mask = torch.arange(ids.shape[1], device=ids.device) < lengths
        states = self.model(input_ids=ids, attention_mask=mask).last_hidden_state
        following = nn.functional.pad(first_pieces[:, 1:], (0, 1))
        last_pieces = torch.where(following > 0, following, lengths - 1) - 1
        ends = [states.take_along_dim(at[..., None], 1) for at in (first_pieces, last_pieces)]
        return torch.cat(ends, -1).float()
