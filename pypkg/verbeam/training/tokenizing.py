"""Writes lexicons, and the texts of token language models, in an acoustic model's tokens."""

import functools
import warnings
from collections.abc import Iterable, Iterator

from verbeam.decoding.splitting import Speller
from verbeam.decoding.token_lm import NEMO_OFFSET
from verbeam.decoding.tokens import SEPARATORS, TokenSet

_FIRST_SURROGATE = 0xD800


def token_sentences(
    sentences: Iterable[str], speller: Speller, nemo_encoding: bool = False
) -> Iterator[str]:
    """The text of a token LM. A word that the tokens cannot spell becomes <unk>."""
    symbols = _symbols(speller.token_set, nemo_encoding)
    tally = _Tally("became <unk>")

    @functools.lru_cache(maxsize=1 << 20)
    def spelled(word: str) -> str | None:
        ids = speller.spell(word)
        return " ".join([symbols[index] for index in ids]) if ids else None

    for sentence in sentences:
        words = sentence.split()
        tally.total += len(words)
        yield " ".join([spelled(word) or tally.miss(word) for word in words])
    tally.report()


def lexicon_lines(words: Iterable[str], speller: Speller) -> Iterator[str]:
    """A lexicon in flashlight's format, of those words that the tokens can spell."""
    symbols = _symbols(speller.token_set)
    tally = _Tally("were left out")
    for word in dict.fromkeys(words):
        tally.total += 1
        if ids := speller.spell(word):
            yield word + "\t" + " ".join([symbols[index] for index in ids])
        else:
            tally.miss(word)
    tally.report()


def _symbols(token_set: TokenSet, nemo_encoding: bool = False) -> list[str]:
    """What stands for each token in a file whose fields are parted by spaces."""
    names = token_set.names.copy()
    if nemo_encoding:
        if token_set.scheme == "characters":
            # Its letters would be mistaken for the tokens' own.
            raise ValueError("NeMo's encoding is for word pieces; these tokens are characters")
        if len(names) + NEMO_OFFSET > _FIRST_SURROGATE:
            raise ValueError(f"NeMo's encoding has no characters for {len(names)} tokens")
        return [chr(index + NEMO_OFFSET) for index in range(len(names))]
    separator = token_set.separator
    if separator is not None and names[separator].isspace():
        names[separator] = next(name for name in SEPARATORS if name not in (*names, " "))
    for name, piece in zip(names, token_set.pieces, strict=True):
        if piece.text and " " in name:
            raise ValueError(f"the token {name!r} holds a space; write its spaces as ▁")
    return names


class _Tally:
    """Counts the words that could not be spelled."""

    def __init__(self, fate: str) -> None:
        self.total = 0
        self._fate = fate
        self._missed = 0
        self._examples: list[str] = []

    def miss(self, word: str) -> str:
        self._missed += 1
        if len(self._examples) < 5 and word[:40] not in self._examples:
            self._examples.append(word[:40])
        return "<unk>"

    def report(self) -> None:
        if not self.total:
            raise ValueError("the text has no words")
        fault = f"the tokens cannot spell {self._missed:,} of {self.total:,} words"
        if self._missed == self.total:
            raise ValueError(f"{fault}, such as {self._examples}")
        if self._missed:
            warnings.warn(f"{fault}, such as {self._examples}; they {self._fate}", stacklevel=3)
