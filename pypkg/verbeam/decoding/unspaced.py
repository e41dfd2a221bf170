"""Text in the scripts that have no spaces. The rules are in csrc/lexicon/scripts.cc."""

import re
from collections.abc import Iterable

from verbeam import _core

UNSPACED = re.compile(f"[{_core.UNSPACED}]")


def joined(words: Iterable[str]) -> str:
    """The words as a text, with no space between two of an unspaced script."""
    parts: list[str] = []
    for word in words:
        if parts and not (UNSPACED.match(word) and UNSPACED.match(parts[-1][-1:])):
            parts.append(" ")
        parts.append(word)
    return "".join(parts)


def is_mostly_unspaced(text: str) -> bool:
    """Whether such characters outnumber the words that spaces part."""
    return len(UNSPACED.findall(text)) > len(text.split())
