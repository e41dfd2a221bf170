"""Lexicons in flashlight's format: a word and one of its spellings on each line."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verbeam import _core
from verbeam.decoding.tokens import TokenSet
from verbeam.files import StrPath, read_lines

LexiconSource = StrPath | Mapping[str, Iterable[Sequence[str]]]

_Content = str | list[tuple[str, list[str]]]


class Spellings:
    """Words with their token ids. It keeps what it was made from, so that it pickles."""

    def __init__(self, name: bytes, content: _Content, token_set: TokenSet) -> None:
        self._made_from = name, content, token_set
        self.native = _core.Spellings(name, token_set.native, list(token_set.aliases.items()))
        if isinstance(content, str):
            self.native.parse(content)
        else:
            for word, symbols in content:
                self.native.add(word, symbols)

    def __reduce__(self) -> tuple[type["Spellings"], tuple[Any, ...]]:
        return type(self), self._made_from


def read_lexicon(source: LexiconSource, token_set: TokenSet) -> Spellings:
    """Warns of spellings that the tokens lack."""
    if isinstance(source, Mapping):
        rows = [(word, symbols) for word in source for symbols in _listed(word, source[word])]
        spellings = Spellings(b"the lexicon", rows, token_set)
    else:
        spellings = Spellings(os.fsencode(source), "\n".join(read_lines(source)), token_set)
    if warning := spellings.native.check():
        warnings.warn(warning, stacklevel=3)
    return spellings


def _listed(word: str, spellings: Iterable[Sequence[str]]) -> list[list[str]]:
    """A string is split as a file's line is, or else into characters."""
    given = [spellings] if isinstance(spellings, str) else list(spellings)
    if len(word) > 1 and len(given) > 1 and all(isinstance(s, str) and len(s) == 1 for s in given):
        raise ValueError(
            f"the lexicon maps each word to a list of spellings, but {word!r} has {given};"
            f" write [{given}] for one spelling"
        )
    return [s.split() if isinstance(s, str) and " " in s.strip() else list(s) for s in given]
