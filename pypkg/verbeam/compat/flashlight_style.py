"""What NeMo's and torchaudio's drop-ins share, since both originals wrap flashlight."""

import functools
import math
from typing import Any

import numpy as np

from verbeam.decoding.custom_lm import FlashlightLM
from verbeam.decoding.decoder import Decoder
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.lexicon import LexiconSource
from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript
from verbeam.extras import require


def build_decoder(
    token_set: TokenSet,
    lm: LanguageModel | FlashlightLM | None,
    lexicon: LexiconSource | None,
    **settings: Any,
) -> Decoder:
    """`settings` are flashlight's options, by their names there."""
    if lexicon is None:
        # flashlight's lexicon-free decoder has neither.
        settings |= {"word_score": 0.0, "unk_score": None}
    elif settings["unk_score"] < -100:
        # Callers write -inf as any large number.
        settings["unk_score"] = -math.inf
    if isinstance(lm, FlashlightLM):
        return Decoder(token_set, lm, lexicon, backend="flashlight", **settings)
    threshold = settings.pop("beam_threshold")
    decoder = Decoder(token_set, lm, lexicon, **settings)
    # flashlight's wide thresholds make up for its search's dead ends. Here they only cost time.
    if not threshold >= decoder.settings.beam_threshold:
        return decoder.replace(beam_threshold=threshold)
    return decoder


def words_of(transcript: Transcript) -> list[str]:
    """Splitting is faster, but only a spaced script shows its words in the text."""
    text = transcript.text
    return text.split() if text.isascii() else [word.text for word in transcript.words]


def as_tensor(values: list[int], dtype: type[np.integer[Any]]) -> Any:
    """Several times faster than torch's own constructors."""
    return _torch().from_numpy(np.array(values, dtype))


@functools.cache
def _torch() -> Any:
    return require("torch", "audio")
