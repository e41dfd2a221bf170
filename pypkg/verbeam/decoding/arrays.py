"""Hands the core the arrays that it cannot read through the buffer protocol."""

import sys
from typing import Any


def export(array: Any) -> Any:
    """A DLPack capsule of the array, or else a float32 copy."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor) and array.is_floating_point():
        if array.dtype not in (torch.float32, torch.float16, torch.bfloat16):
            array = array.float()
        return torch.utils.dlpack.to_dlpack(array.detach() if array.requires_grad else array)

    import numpy as np

    if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
        return array.__dlpack__()
    values = np.asarray(array)
    if values.dtype.kind not in "fi" and values.dtype.name != "bfloat16":
        raise TypeError(f"emissions must be an array of numbers, not of {values.dtype}")
    with np.errstate(over="ignore"):
        return values.astype(np.float32)
