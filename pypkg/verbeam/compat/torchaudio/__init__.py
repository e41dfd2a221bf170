"""A drop-in for `torchaudio.models.decoder`, and for the alignment of `torchaudio.functional`."""

from typing import Any

from verbeam.compat.torchaudio.alignment import TokenSpan, forced_align, merge_tokens
from verbeam.compat.torchaudio.ctc import CTCDecoder, CTCHypothesis, ctc_decoder
from verbeam.compat.torchaudio.cuda_ctc import CUCTCDecoder, CUCTCHypothesis, cuda_ctc_decoder
from verbeam.decoding.flashlight import flashlight_module

__all__ = [
    "CTCDecoder",
    "CTCHypothesis",
    "CUCTCDecoder",
    "CUCTCHypothesis",
    "TokenSpan",
    "ctc_decoder",
    "cuda_ctc_decoder",
    "forced_align",
    "merge_tokens",
]

# The bases of a custom LM are flashlight's own, and nothing else here needs that package.
_FROM_FLASHLIGHT = {"CTCDecoderLM": "LM", "CTCDecoderLMState": "LMState"}


def __getattr__(name: str) -> Any:
    if name not in _FROM_FLASHLIGHT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(flashlight_module("decoder"), _FROM_FLASHLIGHT[name])
