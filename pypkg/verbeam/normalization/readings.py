"""How written English is read aloud. The rules and their word lists are in the core."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from verbeam import _core


class Span(NamedTuple):
    """A stretch `text[start:end]` of a text, and one way to say it."""

    kind: str
    written: str
    spoken: str
    start: int
    end: int


def has_readings(language: str) -> bool:
    """Whether the core knows the language of a tag such as "en_GB". Then it has a grammar too."""
    return _core.Normalizer.of(language) is not None


@lru_cache
def normalizer_or_literal(language: str) -> _core.Normalizer:
    """For a language without readings, the one that takes words and numbers as they are written."""
    if not re.fullmatch(r"[a-zA-Z]{2,3}([-_][a-zA-Z0-9]+)*", language):
        raise ValueError(f'the language must be a tag such as "en" or "pt-BR", not {language!r}')
    return _core.Normalizer.of(language) or _core.Normalizer.literal()


@lru_cache
def _normalizer(language: str = "en") -> _core.Normalizer:
    normalizer = _core.Normalizer.of(language)
    if normalizer is None:
        raise ValueError(f'there are no readings for the language {language!r}, only for "en"')
    return normalizer


def normalize(text: str, *, language: str = "en") -> str:
    """The text with numbers, symbols and abbreviations in words. The rest is left untouched.

    A language that has no readings is refused.
    """
    return _normalizer(language).normalize(text)


def normalize_batch(
    texts: Iterable[str], threads: int | None = None, *, language: str = "en"
) -> list[str]:
    """`normalize` for each text, on all cores unless `threads` says otherwise."""
    return _normalizer(language).normalize_batch(_batch(texts), _thread_count(threads))


def spoken_forms(text: str, limit: int = 10) -> list[str]:
    """Up to `limit` readings of a short phrase, in lower case, the usual one first."""
    if limit < 0:
        raise ValueError(f"limit must be 0 or more, not {limit}")
    return _normalizer().readings(text, limit)


def is_reading(written: str, spoken: str) -> bool:
    """Whether `spoken` is a way to read `written` aloud, case and punctuation aside.

    Words that would be heard as one number are no reading of two: "twenty five" is not "20 5".
    """
    return _normalizer().is_reading(written, spoken)


def is_reading_batch(
    written: Iterable[str], spoken: Iterable[str], threads: int | None = None
) -> list[bool]:
    """`is_reading` for each pair, on all cores unless `threads` says otherwise."""
    return _normalizer().is_reading_batch(_batch(written), _batch(spoken), _thread_count(threads))


def read_spans(text: str, variety: float = 0.0, seed: int = 0) -> list[Span]:
    """The whole text in spans, each with its class and a reading in lower case.

    At each choice a reading departs from the usual with probability `variety`.
    """
    if not 0 <= variety <= 1:
        raise ValueError(f"variety must be from 0 to 1, not {variety}")
    return _normalizer().sample(text, variety, seed % 2**64, Span)


def _batch(texts: Iterable[str]) -> tuple[str, ...]:
    if isinstance(texts, str):
        raise TypeError("a batch is a list of texts, not one str")
    return tuple(texts)


def _thread_count(threads: int | None) -> int:
    if threads is None:
        return _core.available_cores()
    if threads < 1:
        raise ValueError(f"threads must be 1 or more, not {threads}")
    return threads
