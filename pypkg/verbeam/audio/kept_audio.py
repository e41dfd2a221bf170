"""A model's frames, of which a part may be asked for again."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from verbeam.audio.recording import Samples
from verbeam.audio.windows import Frames

Hearing = Callable[[Iterable[Samples]], Iterator[Frames]]

_BYTES_IN_MEMORY = 4 << 20
_BLOCK_FRAMES = 64
# A pause is so many frames with at most this share of the mean power.
_PAUSE_FRAMES, _PAUSE_POWER = 5, 0.02
_SHORTEST_PHRASE = 25


class KeptAudio:
    """Iterate once, for the frames of `first`. `stride` is the number of samples in a frame."""

    def __init__(
        self, blocks: Iterable[Samples], first: Hearing, second: Hearing, stride: int
    ) -> None:
        self._blocks, self._first, self._second, self._stride = blocks, first, second, stride
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def __iter__(self) -> Iterator[Frames]:
        return self._first(map(self._kept, self._blocks))

    def again(self, begin: int, end: int) -> Iterator[Frames]:
        """At most the frames from `begin` to `end`, which `second` makes of their audio alone."""
        left = end - begin
        for frames in self._second(self._read(begin, end, _BLOCK_FRAMES)):
            yield frames[:left]
            left = max(left - len(frames), 0)

    def pauses(self, begin: int, end: int) -> list[int]:
        """Frames at which to cut that stretch into phrases."""
        powers = np.array([np.square(frame).mean() for frame in self._read(begin, end, 1)])
        return [begin + at for at in _pauses(powers)]

    def _kept(self, block: Samples) -> Samples:
        self._file.write(block.astype(np.float32, copy=False).tobytes())
        return block

    def _read(self, begin: int, end: int, block: int) -> Iterator[Samples]:
        """All three count frames. The audio may end before the last."""
        self._file.seek(4 * self._stride * begin)
        for at in range(begin, end, block):
            if values := self._file.read(4 * self._stride * min(block, end - at)):
                yield np.frombuffer(values, np.float32)


def _pauses(powers: Samples) -> list[int]:
    """The middles of the quietest pauses that leave no phrase too short, in order."""
    if len(powers) < 2 * _SHORTEST_PHRASE:
        return []
    around = np.convolve(powers, np.ones(_PAUSE_FRAMES) / _PAUSE_FRAMES, "same")
    is_free = around < _PAUSE_POWER * powers.mean()
    is_free[:_SHORTEST_PHRASE] = is_free[-_SHORTEST_PHRASE:] = False
    cuts = []
    for at in np.argsort(around, kind="stable").tolist():
        if is_free[at]:
            cuts.append(at)
            is_free[at - _SHORTEST_PHRASE : at + _SHORTEST_PHRASE] = False
    return sorted(cuts)
