"""A drop-in for pyctcdecode 0.5. Its modules have the original's names."""

from verbeam.compat.pyctcdecode.alphabet import Alphabet
from verbeam.compat.pyctcdecode.decoder import BeamSearchDecoderCTC, build_ctcdecoder
from verbeam.compat.pyctcdecode.language_model import LanguageModel
from verbeam.compat.pyctcdecode.stand_in import install

__all__ = ["Alphabet", "BeamSearchDecoderCTC", "LanguageModel", "build_ctcdecoder", "install"]
