"""A drop-in for `nemo.collections.asr.modules.flashlight_decoder`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from verbeam.compat.boost_scale import as_weight
from verbeam.compat.flashlight_style import as_tensor, build_decoder, words_of
from verbeam.decoding.language_model import LanguageModel
from verbeam.decoding.phrases import Phrase
from verbeam.decoding.token_files import in_id_order
from verbeam.decoding.tokens import TokenSet
from verbeam.decoding.transcript import Transcript
from verbeam.files import StrPath, read_lines

__all__ = ["FlashLightKenLMBeamSearchDecoder"]

# The boost score that has our usual strength.
_USUAL_SCORE = 20


class FlashLightKenLMBeamSearchDecoder:
    """The blank follows the vocabulary. Without a lexicon the search is lexicon-free."""

    def __init__(
        self,
        lm_path: StrPath,
        vocabulary: Sequence[str],
        tokenizer: Any = None,
        lexicon_path: StrPath | None = None,
        boost_path: StrPath | None = None,
        beam_size: int = 32,
        beam_size_token: int = 32,
        beam_threshold: float = 25.0,
        lm_weight: float = 2.0,
        word_score: float = -1.0,
        unk_weight: float = -math.inf,
        sil_weight: float = 0.0,
    ) -> None:
        names = list(vocabulary)
        if tokenizer is not None:
            names = in_id_order([(name, tokenizer.token_to_id(name)) for name in names])
        token_set = TokenSet(names, len(names), " " if " " in names else None)
        separator = token_set.separator if token_set.scheme == "characters" else None
        if sil_weight and separator is None:
            raise ValueError("sil_weight must be 0 for a vocabulary with no token for a space")
        phrases = None if boost_path is None else _read_boost(boost_path)
        self.vocab_size = len(token_set)
        self.blank = token_set.blank
        self.silence = -1 if separator is None else separator
        self._has_lexicon = lexicon_path is not None
        decoder = build_decoder(
            token_set,
            LanguageModel(lm_path),
            lexicon_path,
            beam_size=beam_size,
            beam_size_token=int(beam_size_token),
            beam_threshold=beam_threshold,
            lm_weight=lm_weight,
            word_score=word_score,
            unk_score=unk_weight,
            sil_score=sil_weight,
        )
        # Every call returns the whole beam, which is costly to keep full. These narrower margins
        # drop the far runners-up, and lost no accuracy.
        scale, settings = max(2.0, lm_weight), decoder.settings
        token_margin = (5 if token_set.scheme == "characters" else 4) * scale
        self._decoder = decoder.replace(
            beam_threshold=min(settings.beam_threshold, 6 * scale),
            token_threshold=min(settings.token_threshold, token_margin),
        )
        self._boost = self._decoder.compile_boost(phrases) if phrases else None

    def forward(self, log_probs: Any) -> list[list[dict[str, Any]]]:
        """Each item's hypotheses, best first, for a [T, V] or [B, T, V] array or tensor."""
        batch = [log_probs] if getattr(log_probs, "ndim", None) == 2 else log_probs
        nbest = min(self._decoder.settings.beam_size, 10_000)
        found = self._decoder.decode_batch(batch, boost=self._boost, nbest=nbest)
        return [[self._hypothesis(each) for each in best.alternatives] for best in found]

    __call__ = forward

    def _hypothesis(self, transcript: Transcript) -> dict[str, Any]:
        tokens = transcript.tokens
        start, end = 0, len(tokens)
        while start < end and tokens[start] == self.silence:
            start += 1
        while start < end and tokens[end - 1] == self.silence:
            end -= 1
        return {
            "tokens": as_tensor(tokens[start:end], np.int64),
            "score": transcript.score,
            "timesteps": transcript.timesteps[start:end],
            "words": words_of(transcript) if self._has_lexicon else [],
        }


def _read_boost(path: StrPath) -> list[Phrase]:
    weights = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            text, field = line.strip().rsplit(maxsplit=1)
            weights[text] = as_weight(float(field), _USUAL_SCORE)
        except ValueError:
            raise ValueError(
                f"{path}, line {number}: expected a word, a tab and a score such as 40: {line!r}"
            ) from None
    return [Phrase(text, weight) for text, weight in weights.items()]
