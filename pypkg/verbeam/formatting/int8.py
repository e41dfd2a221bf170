"""Linear layers that multiply bytes, several times as fast as float32 on x86 processors."""

from functools import cache

import torch
from torch import Tensor, nn


def has_int8() -> bool:
    vector_unit = torch.backends.cpu.get_cpu_capability()
    return vector_unit.startswith("AVX") and bool(torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


class _Product:
    """Unsigned bytes times signed ones, by the oneDNN operators that torch.compile emits.

    torch's public int8 layers are deprecated, and `torch._int_mm` is a plain loop on AVX2.
    """

    def __init__(self, steps: Tensor, scales: Tensor) -> None:
        packed = torch.ops.onednn.qlinear_prepack(steps, None)
        self._weights = packed, scales, torch.zeros(len(scales), dtype=torch.long)

    def __call__(self, steps: Tensor) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product


@cache
def _largest_weight() -> int:
    """Without VNNI instructions, pairs of products are summed in 16 bits, and must fit them."""
    product = _Product(torch.full((64, 64), 127, dtype=torch.int8), torch.ones(64))
    sums = product(torch.full((64, 64), 255, dtype=torch.uint8))
    return 127 if (sums == 64 * 127 * 255).all() else 63


class Int8Linear(nn.Module):
    """Each row of the input is scaled to its own range, so no row changes another's result.

    A few of a transformer's channels are always far larger than the rest, and would take up that
    range. `sample` shows which, and half of their excess moves into the weights, as in Xiao et
    al.'s SmoothQuant.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, sample: Tensor) -> None:
        super().__init__()
        sizes = sample.flatten(0, -2).square().mean(0).sqrt() + 1e-6
        # Powers of two, so that the sample's last bits make no difference.
        excess = (sizes / sizes.median()).clamp(min=1).sqrt().log2().round().exp2()
        self._damping = 1 / excess
        weight = weight * excess
        scales = weight.abs().amax(1).clamp(min=1e-12) / _largest_weight()
        steps = weight.div_(scales[:, None]).round_()
        self._product = _Product(steps.to(torch.int8), scales)
        self._row_sums = steps.sum(1) * scales
        self._bias = torch.zeros_like(scales) if bias is None else bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2) * self._damping
        low = rows.amin(1, keepdim=True)
        step = (rows.amax(1, keepdim=True) - low).clamp_(min=1e-6) / 255
        # The cast drops the fraction, so half a step more makes it round.
        steps = rows.mul_(1 / step).add_(0.5 - low / step).to(torch.uint8)
        outputs = self._product(steps)
        torch.addcmul(self._bias, outputs, step, out=outputs).addcmul_(low, self._row_sums)
        return torch.unflatten(outputs, 0, inputs.shape[:-1])
