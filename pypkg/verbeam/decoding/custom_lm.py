"""Language models written in Python, which only flashlight's search can call."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class FlashlightLM:
    """An instance of a subclass of `flashlight.lib.text.decoder.LM`, to pass as `lm=`.

    Without a lexicon it is asked to score token ids. With one it is asked to score indexes into
    `words`, which by default are the lexicon's in order and then "<unk>".
    """

    model: Any
    words: Sequence[str] | None = None
