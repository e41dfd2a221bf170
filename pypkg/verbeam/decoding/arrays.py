"""Hands the core the arrays that it cannot read through the buffer protocol."""

import sys
from typing import Any

_CUDA_DEVICE_TYPES = (2, 13)  # DLPack's numbers for device and managed memory
_LEGACY_DEFAULT_STREAM = 1


def export(array: Any) -> Any:
    """A DLPack capsule of the array, or else a float32 copy."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor) and array.is_floating_point():
        if array.dtype not in (torch.float32, torch.float16, torch.bfloat16):
            array = array.float()
        return torch.utils.dlpack.to_dlpack(array.detach() if array.requires_grad else array)

    import numpy as np

    if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
        if array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES:
            # The owner makes that stream wait for whatever is still writing the array.
            return array.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)
        return array.__dlpack__()
    values = np.asarray(array)
    if values.dtype.kind not in "fi" and values.dtype.name != "bfloat16":
        raise TypeError(f"emissions must be an array of numbers, not of {values.dtype}")
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


def stream_of(array: Any) -> int:
    """The CUDA stream on which the export of an array on a GPU may be read."""
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        return int(torch.cuda.current_stream(array.device).cuda_stream)
    return 0
