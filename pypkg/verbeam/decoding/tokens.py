"""A model's tokens, in the forms that callers pass. The rules are in csrc/lexicon/token_set.cc."""

import operator
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Protocol

from verbeam import _core
from verbeam.decoding.token_files import in_id_order, read_tokens
from verbeam.files import StrPath


class Tokenizer(Protocol):
    def get_vocab(self) -> Mapping[str, int]: ...


TokenSource = StrPath | Iterable[str] | Mapping[str, int] | Tokenizer

SEPARATORS = _core.SEPARATORS


class TokenSet:
    """What each column of the emissions writes, and which one is the blank.

    `names` and `pieces` have an item for each column, the blank included. `separator` is the index
    of the token that only parts words, if there is one, and `marks_words` whether the tokens show
    where words begin. `aliases` holds other names by which a lexicon may call the tokens.
    """

    def __init__(
        self,
        tokens: TokenSource,
        blank: int | str | None = None,
        separator: int | str | None = None,
    ) -> None:
        names = _list_names(tokens, blank_given=blank is not None)
        self._made_from = names, _choice(blank), _choice(separator)
        self.native = _core.TokenSet(*self._made_from)
        self.names = self.native.names
        self.blank = self.native.blank
        self.separator = self.native.separator
        self.marks_words = self.native.marks_words
        self.scheme = self.native.scheme
        self.aliases: Mapping[str, int] = {}

    @cached_property
    def pieces(self) -> list[_core.Piece]:
        return self.native.pieces()

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[type["TokenSet"], tuple[Any, ...], dict[str, Any]]:
        return type(self), self._made_from, {"aliases": self.aliases}


def _choice(token: int | str | None) -> int | str | None:
    return token if token is None or isinstance(token, str) else operator.index(token)


def _list_names(tokens: TokenSource, blank_given: bool) -> list[str]:
    if isinstance(tokens, str | os.PathLike):
        return read_tokens(tokens, blank_given)
    if hasattr(tokens, "get_vocab"):
        tokens = tokens.get_vocab()
    if isinstance(tokens, set | frozenset):
        raise TypeError("a set has no order; list the tokens in the order of the columns")
    names = in_id_order(list(tokens.items())) if isinstance(tokens, Mapping) else list(tokens)
    for index, name in enumerate(names):
        if not isinstance(name, str):
            raise TypeError(f"token {index} is {name!r}, not a string")
    return names
