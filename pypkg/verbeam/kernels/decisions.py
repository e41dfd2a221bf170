"""The record of a tagger's decisions for one word, and the core's way to it from the logits."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from verbeam import _core

# The int16 values in the record of csrc/text/tagger/decisions.h.
DECISION_SIZE = 4 * _core.TAG_CHOICES + 7


def decide(logits: Mapping[str, NDArray[np.float32]], count: int) -> NDArray[np.int16]:
    """The records for `count` words, from each head's [words, labels] logits."""
    heads = {head: np.ascontiguousarray(values, np.float32) for head, values in logits.items()}
    return np.frombuffer(_core.decide_words(count, heads), np.int16).reshape(count, DECISION_SIZE)
