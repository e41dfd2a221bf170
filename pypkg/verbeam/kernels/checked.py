"""The Triton kernel, believed only once it has agreed with the host, and the host in its place."""

import warnings
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from verbeam import _core
from verbeam._core import Move
from verbeam.kernels.decisions import decide

# How many words of one type of input must come out as on the host.
PROOF_WORDS = 1000
_CLASS_FIELD = 4 * _core.TAG_CHOICES - 2
_LEAST_CAPABILITY = 8, 0


class Windows(NamedTuple):
    """The arguments of `tags.decide` that describe a batch."""

    logits: Mapping[str, Tensor]
    first_pieces: Tensor
    counts: Tensor
    starts: Tensor


def move_kinds(tags: Sequence[str]) -> Tensor:
    return torch.tensor([_core.move_kind(tag) for tag in tags] or [Move.STAYS], dtype=torch.int32)


class Decider:
    """Turns logits into records: by the kernel if `fused`, until that fails or differs."""

    def __init__(self, tags: Sequence[str], device: torch.device, fused: bool) -> None:
        self._device = device
        self._fused = fused
        self._kinds = move_kinds(tags).to(device)
        self._agreed_words: Counter[Hashable] = Counter()

    def __call__(self, windows: Windows, out: Tensor) -> None:
        if self._fused:
            try:
                return self._by_kernel(windows, out)
            # Triton passes on whatever its compiler, the C compiler or the driver raises.
            except Exception as error:
                self._fused = False
                reason = str(error).strip().rpartition("\n")[2].rstrip(".") or repr(error)
                warnings.warn(
                    f"the Triton kernel cannot be used on {self._device}: {reason}. "
                    "Its step of formatting runs on the CPU.",
                    RuntimeWarning,
                    stacklevel=1,
                )
        rows, records = _on_host(windows)
        out[rows] = torch.tensor(records, device=out.device)

    def _by_kernel(self, windows: Windows, out: Tensor) -> None:
        on_gpu = self._device.type == "cuda"
        if on_gpu and torch.cuda.get_device_capability(self._device) < _LEAST_CAPABILITY:
            raise RuntimeError("it needs compute capability 8.0")
        from verbeam.kernels import tags

        tags.decide(*windows, self._kinds, out)
        # Each of these is compiled on its own.
        input_type = (
            tags.word_block(windows.first_pieces.shape[1]),
            *(values.dtype for values in windows.logits.values()),
        )
        if self._agreed_words[input_type] >= PROOF_WORDS:
            return
        rows, expected = _on_host(windows)
        kinds = self._kinds.cpu().numpy()
        shifts = [
            shift
            for records in np.split(expected, windows.counts.cumsum(0).tolist()[:-1])
            for shift in _shifts(kinds[records[:, 0]].tolist(), records[:, _CLASS_FIELD].tolist())
        ]
        if not np.array_equal(out[rows].cpu().numpy(), np.column_stack([expected[:, :-1], shifts])):
            raise RuntimeError("its results differ from the CPU's")
        self._agreed_words[input_type] += len(rows)


def _on_host(windows: Windows) -> tuple[Tensor, NDArray[np.int16]]:
    """Each word's row in the output, and its record, which leaves the swaps to the renderer."""
    logits, first_pieces, counts, starts = windows
    offsets = torch.arange(first_pieces.shape[1], device=counts.device)
    window, word = (offsets < counts[:, None]).nonzero(as_tuple=True)
    own = {
        head: values[window, first_pieces[window, word]].float().cpu().numpy()
        for head, values in logits.items()
    }
    return starts[window] + word, decide(own, len(word))


def _shifts(kinds: list[int], classes: list[int]) -> list[int]:
    """How far the swaps move each word of a window."""
    order = list(range(len(kinds)))
    run_start, previous = 0, None
    for word, kind in enumerate(kinds):
        if word and (classes[word] != classes[word - 1] or kinds[word - 1] == Move.RUN_START):
            run_start = word
        if kind == Move.DELETED:
            continue
        if previous is not None and (kind == Move.PREVIOUS or kinds[previous] == Move.NEXT):
            order[previous], order[word] = order[word], order[previous]
        if kind == Move.RUN_START:
            order.insert(run_start, order.pop(word))
        previous = word
    return [slot - word for word, slot in enumerate(np.argsort(order).tolist())]
