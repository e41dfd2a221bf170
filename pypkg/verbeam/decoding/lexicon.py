"""Lexicons in flashlight's format: a word and one of its spellings on each line."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verbeam import _core
from verbeam.decoding.tokens import SEPARATORS, TokenSet
from verbeam.files import StrPath, read_lines

LexiconSource = StrPath | Mapping[str, Iterable[Sequence[str]]]
Spelled = tuple[str, list[int]]

_Content = str | list[tuple[str, list[str]]]


class Spellings:
    """Words with their token ids. It keeps what it was made from, so that it pickles."""

    def __init__(self, content: _Content, token_set: TokenSet) -> None:
        self._made_from = content, token_set
        self.native = _core.Spellings(list(_symbol_ids(token_set).items()))
        if isinstance(content, str):
            self.native.parse(content)
        else:
            for word, symbols in content:
                self.native.add(word, symbols)

    def listed(self, most: int | None = None) -> list[Spelled]:
        """All the spellings, or an even sample of about `most`."""
        words = self.native.words().split("\n")[:-1]
        step = 1 + len(words) // most if most else 1
        return [(words[at], self.native.tokens(at)) for at in range(0, len(words), step)]

    def __reduce__(self) -> tuple[type["Spellings"], tuple[Any, ...]]:
        return type(self), self._made_from


def read_lexicon(source: LexiconSource, token_set: TokenSet) -> Spellings:
    """Warns of spellings that the tokens lack."""
    content: _Content
    if isinstance(source, Mapping):
        name = "the lexicon"
        content = [(word, symbols) for word in source for symbols in _listed(word, source[word])]
    else:
        name, content = os.fspath(source), "\n".join(read_lines(source))
    try:
        spellings = Spellings(content, token_set)
    except ValueError as error:
        raise ValueError(f"{name}, {error}") from None
    faults = "; ".join(
        f"{word!r} has the symbol {symbol!r}, which is not a token"
        for word, symbol in spellings.native.faults()
    )
    if not len(spellings.native):
        raise ValueError(f"{name} has no word that the tokens can spell: {faults or 'it is empty'}")
    if count := spellings.native.left_out():
        warnings.warn(f"{name}: left out {count} of the spellings: {faults}", stacklevel=3)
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


def _symbol_ids(token_set: TokenSet) -> dict[str, int]:
    """Exact names win over those in another letter case."""
    exact = {name: index for index, name in enumerate(token_set.names) if index != token_set.blank}
    ids = {form: index for name, index in exact.items() for form in (name.lower(), name.upper())}
    if token_set.separator is not None:
        # A file cannot hold a space as a symbol.
        ids |= dict.fromkeys(SEPARATORS, token_set.separator)
    return {**ids, **token_set.aliases, **exact}
