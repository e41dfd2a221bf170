"""Running a model over audio of any length, in overlapping windows."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from verbeam.audio.recording import Samples

Frames = NDArray[np.float32]

# How many frames around a seam should be blank. Two windows place a token up to a frame apart.
SEAM_FRAMES = 4


def windowed_frames(
    blocks: Iterable[Samples],
    run_model: Callable[[Samples], Frames],
    *,
    stride: int,
    window: int,
    overlap: int,
    quietness: Callable[[Frames], Frames],
) -> Iterator[Frames]:
    """A model's frames, in chunks that follow one another with no gap and no repeat.

    `stride` is the number of samples in a frame. `window` and `overlap` count frames.
    `quietness` gives the log-probability that each of some frames writes nothing.
    """
    step = window - overlap
    held: Frames | None = None
    for samples, is_last in _windows(blocks, window * stride, step * stride):
        frames = run_model(samples)
        seam = 0
        if held is not None:
            seam = _quietest_seam(quietness(held), quietness(frames[: len(held)]))
            yield held[:seam]
        if is_last:
            yield frames[seam:]
        else:
            yield frames[seam:step]
            held = frames[step:]


def _windows(blocks: Iterable[Samples], size: int, step: int) -> Iterator[tuple[Samples, bool]]:
    pending = np.empty(0, np.float32)
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) > size:
            yield pending[:size], False
            pending = pending[step:]
    if len(pending):
        yield pending, True


def _quietest_seam(earlier_blank: Frames, later_blank: Frames) -> int:
    """The frame of the overlap at which to change windows.

    A cut at a fixed place can double or drop a token, so it goes where both windows are surest of
    a run of blanks. It stays in the middle half, where both have context.
    """
    shared = min(len(earlier_blank), len(later_blank))
    first, last = shared // 4, shared - shared // 4
    if last - first < SEAM_FRAMES:
        return shared // 2
    both = earlier_blank[first:last] + later_blank[first:last]
    runs = sliding_window_view(both, SEAM_FRAMES).sum(axis=1)
    return first + int(runs.argmax()) + SEAM_FRAMES // 2
