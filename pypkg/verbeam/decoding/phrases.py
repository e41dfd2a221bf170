"""Boost lists, as callers pass them and as files hold them."""

import os
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

from verbeam.files import StrPath, read_lines


class Phrase(NamedTuple):
    """`text` is what comes out, and `spoken` what the tokens spell, where that differs."""

    text: str
    weight: float = 1.0
    spoken: str | None = None


PhraseSource = StrPath | Phrase | Mapping[str, float] | Iterable[str | Phrase]

_ENDS_IN_NUMBER = re.compile(r".*\S[ ,;:]+(?:([-+]\d[\d.]*|\d*\.\d+)|\d+)")


def is_phrase(item: object) -> bool:
    """Tells a phrase, or a phrase with its weight, from a list of phrases."""
    if isinstance(item, str):
        return True
    return isinstance(item, tuple | list) and len(item) > 1 and isinstance(item[1], Real)


def list_phrases(source: PhraseSource) -> list[Phrase]:
    if isinstance(source, str | os.PathLike):
        return _read(source)
    if isinstance(source, Phrase):
        source = [source]
    phrases = []
    for item in source.items() if isinstance(source, Mapping) else source:
        try:
            if isinstance(item, Mapping):  # which would unpack to its keys
                raise TypeError
            phrase = Phrase(item) if isinstance(item, str) else Phrase(*item)
            phrases.append(
                Phrase(" ".join(phrase.text.split()), float(phrase.weight), phrase.spoken)
            )
        except (TypeError, ValueError, AttributeError):
            raise TypeError(f"expected a phrase, or a phrase with a weight, not {item!r}") from None
    return [phrase for phrase in phrases if phrase.text]


def _read(path: StrPath) -> list[Phrase]:
    if isinstance(path, str) and path != "-" and not os.path.lexists(path):
        raise FileNotFoundError(f"there is no boost file {path!r}; put a single phrase in a list")
    lines = enumerate((line.strip() for line in read_lines(path)), 1)
    rows = [(number, line) for number, line in lines if line and not line.startswith("# ")]
    # "web 2.0" could be a phrase, or a phrase and its weight. "Boeing 747" among other names is not
    # in doubt.
    endings = [None if "\t" in line else _ENDS_IN_NUMBER.fullmatch(line) for _, line in rows]
    all_numbered = len(rows) > 1 and all(endings)
    phrases = []
    for (number, line), ending in zip(rows, endings, strict=True):
        if ending and (ending[1] or all_numbered):
            raise ValueError(
                f"{path}, line {number}: {line!r} ends in a number; put a tab before a weight, or"
                " add a tab and 1 if the number belongs to the phrase"
            )
        text, weight, spoken, *extra = [*(field.strip() for field in line.split("\t")), "", ""]
        try:
            if any(extra):
                raise ValueError
            phrases.append(Phrase(" ".join(text.split()), float(weight or 1), spoken or None))
        except ValueError:
            raise ValueError(
                f"{path}, line {number}: expected a phrase, then optionally a tab and a weight such"
                f" as 1.5, and a tab and a spoken form; got {line!r}"
            ) from None
    return phrases
