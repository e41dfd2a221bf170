"""Other decoders' boost scores as our weights."""

import math

# Theirs cannot reach tokens that pruning has dropped, however high the score. Ours can, and past
# this weight begins to hear the phrase everywhere.
_STRONGEST = 1.5


def as_weight(score: float, usual: float) -> float:
    """`usual` is the score that gets weight 1, and five times that gets the strongest."""
    if math.isnan(score):
        raise ValueError("a boost score must be a number, not NaN")
    ratio = abs(score) / usual
    return math.copysign(min(ratio, ratio**0.25, _STRONGEST), score)
