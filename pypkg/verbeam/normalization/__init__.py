"""Written English to spoken English, and error rates that do not punish formatting."""

from verbeam.normalization.readings import (
    Span,
    is_reading,
    is_reading_batch,
    normalize,
    normalize_batch,
    read_spans,
    spoken_forms,
)

__all__ = [
    "Span",
    "is_reading",
    "is_reading_batch",
    "normalize",
    "normalize_batch",
    "read_spans",
    "spoken_forms",
]
