"""Lexicons in flashlight's format: a word and one of its spellings on each line."""

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence

from verbeam.decoding.tokens import SEPARATORS, TokenSet
from verbeam.files import StrPath, read_lines

LexiconSource = StrPath | Mapping[str, Iterable[Sequence[str]]]
Spelled = tuple[str, list[int]]

_COMMA_SEPARATED = re.compile(r".+[,;]\D+")


def read_lexicon(source: LexiconSource, token_set: TokenSet) -> list[Spelled]:
    """Each word with the token ids of a spelling. Warns of spellings that the tokens lack."""
    ids = _symbol_ids(token_set)
    name = source if isinstance(source, str | os.PathLike) else "the lexicon"
    entries: list[Spelled] = []
    faults: list[str] = []
    for word, symbols in _rows(source):
        try:
            entries.append((word, [ids[symbol] for symbol in symbols]))
        except KeyError as error:
            faults.append(f"{word!r} has the symbol {error.args[0]!r}, which is not a token")
    if not entries:
        raise ValueError(f"{name} has no word that the tokens can spell: {[*faults, 'empty'][0]}")
    if faults:
        listed = "; ".join(faults[:5])
        warnings.warn(f"{name}: left out {len(faults)} of the spellings: {listed}", stacklevel=2)
    return entries


def _symbol_ids(token_set: TokenSet) -> dict[str, int]:
    """Exact names win over those in another letter case."""
    exact = {name: index for index, name in enumerate(token_set.names) if index != token_set.blank}
    ids = {form: index for name, index in exact.items() for form in (name.lower(), name.upper())}
    if token_set.separator is not None:
        # A file cannot hold a space as a symbol.
        ids |= dict.fromkeys(SEPARATORS, token_set.separator)
    return ids | exact


def _rows(source: LexiconSource) -> Iterator[tuple[str, Sequence[str]]]:
    if isinstance(source, Mapping):
        yield from ((word, symbols) for word in source for symbols in source[word])
        return
    for number, line in enumerate(read_lines(source), 1):
        fields = line.split()
        if fields and "\t" not in line and _COMMA_SEPARATED.fullmatch(fields[0]):
            raise ValueError(
                f"{source}, line {number}: {fields[0]!r} looks like two cells of a CSV file; put a"
                " tab between the word and its tokens"
            )
        if len(fields) == 1:
            raise ValueError(
                f"{source}, line {number}: {fields[0]!r} has no spelling; write the word and then"
                " its tokens, or make the file with `verbeam lexicon`"
            )
        if fields:
            yield fields[0], fields[1:]
