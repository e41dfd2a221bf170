"""RNN-T and TDT models for `Decoder.decode_transducer`. docs/transducers.md is the guide."""

from verbeam.transducers.model import Transducer
from verbeam.transducers.parakeet import ParakeetTransducer

__all__ = ["ParakeetTransducer", "Transducer"]
