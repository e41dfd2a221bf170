"""Letter case, as the core sees it when it matches tokens to words."""

from collections.abc import Callable, Iterable

from verbeam import _core

_CONVERSIONS = {_core.LetterCase.LOWER: str.lower, _core.LetterCase.UPPER: str.upper}


def case_of(words: Iterable[str]) -> Callable[[str], str] | None:
    """str.lower or str.upper if that leaves the words as they are; None for mixed case."""
    return _CONVERSIONS.get(_core.case_of(words))
