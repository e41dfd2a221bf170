"""CTC emissions in, text out."""

from verbeam.decoding.language_model import LanguageModel
from verbeam.normalization import normalize, normalize_batch

__all__ = ["LanguageModel", "normalize", "normalize_batch"]
