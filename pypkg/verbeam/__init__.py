"""CTC emissions in, text out."""

from verbeam.decoding.language_model import LanguageModel

__all__ = ["LanguageModel"]
