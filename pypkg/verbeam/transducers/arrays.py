"""The search runs on the host, so tensors on other devices are copied to it."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def on_host(array: Any) -> NDArray[Any]:
    torch = sys.modules.get("torch")
    if torch and isinstance(array, torch.Tensor):
        array = array.detach().to("cpu", torch.float32)
    values = np.asarray(array)
    if values.dtype.kind not in "fiu" and values.dtype.name != "bfloat16":
        raise TypeError(
            f"expected an array of numbers, not {type(array).__name__} of {values.dtype}"
        )
    return values if values.dtype == np.float16 else values.astype(np.float32, copy=False)


def frames_on_host(encoded: Any) -> NDArray[Any]:
    frames = on_host(encoded)
    if frames.ndim != 2:
        hint = "; a batch goes to decode_transducer_batch" * (frames.ndim == 3)
        raise ValueError(
            f"the encoder's output must be [frames, width], not {list(frames.shape)}{hint}"
        )
    return frames


def batch_on_host(batch: Any) -> NDArray[Any] | list[NDArray[Any]]:
    if isinstance(batch, Iterable) and not hasattr(batch, "__array__"):
        return list(map(frames_on_host, batch))
    padded = on_host(batch)
    if padded.ndim != 3:
        raise ValueError(
            f"a batch is a list of matrices or [batch, frames, width], not {list(padded.shape)}"
        )
    return padded
