"""The line format of the SpeechColab leaderboard: no punctuation, no interjections, one case."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Literal

from verbeam import _core
from verbeam.files import StrPath, read_lines
from verbeam.normalization.kaldi import split_key
from verbeam.normalization.readings import normalizer_or_literal

# Turns written texts into spoken ones, in order, reading only a little ahead.
Engine = Callable[[Iterable[str]], Iterable[str]]

_PUNCTUATION = re.compile(r"""[!"#%&()*/+,.:;<=>?@\[\]^_`{|}~]""")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def read_interjections(path: StrPath) -> frozenset[str]:
    """The words of a file, parted by commas or white space."""
    return frozenset(
        word for line in read_lines(path) for word in line.lower().replace(",", " ").split()
    )


def normalize_lines(
    lines: Iterable[str],
    engine: Engine,
    *,
    has_key: bool = False,
    case: Literal["upper", "lower"] | None = None,
    language: str = "en",
    interjections: frozenset[str] | None = None,
) -> Iterator[str]:
    """One line out for each line in. `case` applies before the engine; without it the result is
    upper. The interjections are the language's own, unless others are given."""
    normalizer = normalizer_or_literal(language)
    if interjections is None:
        interjections = frozenset(normalizer.interjections())
    blanked = _core.InterjectionFilter(normalizer, interjections).blanked

    def prepare(line: str) -> tuple[str, str]:
        key, text = split_key(line) if has_key else ("", line.strip())
        # Interjections go first, while capitals still tell "er" from "ER".
        text = blanked(text.translate(_STRAIGHT_QUOTES).replace(" / ", "/").replace(" - ", "-"))
        if case:
            text = text.upper() if case == "upper" else text.lower()
        return key, text

    rows, ahead = tee(map(prepare, lines))
    for (key, _), spoken in zip(rows, engine(text for _, text in ahead), strict=True):
        text = " ".join(_PUNCTUATION.sub(" ", spoken).split())
        text = text.lower() if case == "lower" else text.upper()
        yield f"{key}\t{text}" if key else text
