"""The windows of words that the core gives to a network that runs in Python."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from verbeam import _core

Integers = NDArray[np.int64]


def over_sentences(
    decide_all: Callable[[list[list[str]]], NDArray[np.int16]],
    reach: _core.Reach | None = None,
) -> _core.Network:
    """A network that reads each window as a list of lower-case words."""

    def run(lengths: bytearray, words: list[str]) -> NDArray[np.int16]:
        ends = np.frombuffer(lengths, np.int64).cumsum().tolist()
        return decide_all([words[a:b] for a, b in zip([0, *ends], ends, strict=False)])

    return _core.Network.hosted(run, None, reach)


def batches(lengths: Integers, positions: int) -> Iterator[Integers]:
    """Indices of windows of like length, longest first, that pad to at most `positions`."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = int(lengths[order[0]])
        count = max(positions // longest, 1)
        if longest > 32:
            count = int((2 * lengths[order[:count]] > longest).sum())
        yield order[:count]
        order = order[count:]
