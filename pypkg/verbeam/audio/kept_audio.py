"""A model's frames, of which a part may be asked for again."""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from verbeam.audio.recording import BLOCK_SAMPLES, Samples
from verbeam.audio.windows import Frames

Hearing = Callable[[Iterable[Samples]], Iterator[Frames]]

_BYTES_IN_MEMORY = 4 << 20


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
        for frames in self._second(self._read(begin * self._stride, end * self._stride)):
            yield frames[:left]
            left = max(left - len(frames), 0)

    def _kept(self, block: Samples) -> Samples:
        self._file.write(block.astype(np.float32, copy=False).tobytes())
        return block

    def _read(self, begin: int, end: int) -> Iterator[Samples]:
        self._file.seek(4 * begin)
        for at in range(begin, end, BLOCK_SAMPLES):
            yield np.frombuffer(self._file.read(4 * min(BLOCK_SAMPLES, end - at)), np.float32)
