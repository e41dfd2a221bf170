"""Text in the scripts that have no spaces. The rules are in csrc/base/unspaced.cc."""

import re

from verbeam import _core

UNSPACED = re.compile(f"[{_core.UNSPACED}]")


def is_mostly_unspaced(text: str) -> bool:
    """Whether such characters outnumber the words that spaces part."""
    return len(UNSPACED.findall(text)) > len(text.split())
