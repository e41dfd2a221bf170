"""From an acoustic model's output to written text."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verbeam._core import ScriptMismatchError as ScriptMismatchError
    from verbeam._core import Stream as Stream
    from verbeam.c_api import cmake_dir as cmake_dir
    from verbeam.decoding.boost import Boost as Boost
    from verbeam.decoding.decoder import Decoder as Decoder
    from verbeam.decoding.language_model import LanguageModel as LanguageModel
    from verbeam.decoding.phrases import Phrase as Phrase
    from verbeam.decoding.transcript import Transcript as Transcript
    from verbeam.decoding.transcript import Update as Update
    from verbeam.decoding.transcript import Word as Word
    from verbeam.decoding.transducer_search import TransducerStream as TransducerStream
    from verbeam.formatting.formatter import Formatter as Formatter
    from verbeam.normalization import normalize as normalize
    from verbeam.normalization import normalize_batch as normalize_batch
    from verbeam.recognizer import Recognizer as Recognizer

__version__ = "0.2.0"

# Imported on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "Boost": "decoding.boost",
    "Decoder": "decoding.decoder",
    "Formatter": "formatting.formatter",
    "LanguageModel": "decoding.language_model",
    "Phrase": "decoding.phrases",
    "Recognizer": "recognizer",
    "ScriptMismatchError": "_core",
    "Stream": "_core",
    "Transcript": "decoding.transcript",
    "TransducerStream": "decoding.transducer_search",
    "Update": "decoding.transcript",
    "Word": "decoding.transcript",
    "cmake_dir": "c_api",
    "normalize": "normalization",
    "normalize_batch": "normalization",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'verbeam' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"verbeam.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})
