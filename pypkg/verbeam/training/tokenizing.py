"""Spells words with an acoustic model's tokens, for lexicons and token language models."""

import functools
import json
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from verbeam.decoding.piece_table import PieceTable
from verbeam.decoding.token_lm import NEMO_OFFSET
from verbeam.decoding.tokens import SEPARATORS, TokenSet, TokenSource
from verbeam.extras import require
from verbeam.files import read_lines

_FIRST_SURROGATE = 0xD800
_LONGEST_WORD = 1000


class Speller:
    """Splits words as the model's tokenizer does, as far as `tokens` shows how it does.

    A tokenizer.json shows it exactly. So does a bare list of characters, or of BPE pieces in the
    order of their merges. With any other list, longer pieces go first.
    """

    def __init__(
        self,
        tokens: TokenSource,
        blank: int | str | None = None,
        separator: int | str | None = None,
    ) -> None:
        self.token_set = token_set = TokenSet(tokens, blank, separator)
        self._has_pieces = token_set.scheme != "characters"
        self._tokenizer = _load_tokenizer(tokens) if self._has_pieces else None
        self._texts = [
            (" " * piece.starts_word + piece.text).encode(errors="surrogateescape")
            for piece in token_set.pieces
        ]
        # "A" wins over the byte piece "<0x41>".
        ranked = sorted(range(len(token_set)), key=lambda index: len(token_set.names[index]))
        self._ids = {self._texts[index]: index for index in reversed(ranked) if self._texts[index]}
        self._table = PieceTable(self._ids)
        self._merges = token_set.scheme in ("sentencepiece", "byte-level") and self._is_bpe()

    def spell(self, word: str) -> list[int] | None:
        """The word's token ids, in another letter case if need be. None if there are none."""
        if len(word) > _LONGEST_WORD:
            return None
        for form in dict.fromkeys((word, word.lower(), word.upper())):
            if ids := self._split(form):
                return ids
        return None

    def symbols(self, nemo_encoding: bool = False) -> list[str]:
        """What stands for each token in a file whose fields are parted by spaces."""
        names = self.token_set.names.copy()
        if nemo_encoding:
            if not self._has_pieces:
                # Its letters would be mistaken for the tokens' own.
                raise ValueError("NeMo's encoding is for word pieces; these tokens are characters")
            if len(names) + NEMO_OFFSET > _FIRST_SURROGATE:
                raise ValueError(f"NeMo's encoding has no characters for {len(names)} tokens")
            return [chr(index + NEMO_OFFSET) for index in range(len(names))]
        separator = self.token_set.separator
        if separator is not None and names[separator].isspace():
            names[separator] = next(name for name in SEPARATORS if name not in (*names, " "))
        for name, piece in zip(names, self.token_set.pieces, strict=True):
            if piece.text and " " in name:
                raise ValueError(f"the token {name!r} holds a space; write its spaces as ▁")
        return names

    def _split(self, word: str) -> list[int]:
        if not self._has_pieces:
            word += " " * self.token_set.marks_words
            return self._table.longest_first(word.encode(errors="surrogateescape"))
        text = b" " + word.encode(errors="surrogateescape")
        if self._tokenizer:
            spaced = " " * (self.token_set.scheme == "byte-level") + word
            try:
                ids: list[int] = self._tokenizer.encode(spaced, add_special_tokens=False).ids
            except Exception:  # from a tokenizer with no token for the unknown
                ids = []
            # Otherwise the tokenizer has changed or lost some of the word.
            if b"".join(self._texts[index] for index in ids) == text:
                return ids
        return (self._merges and self._merge(text)) or self._table.longest_first(text)

    def _is_bpe(self) -> bool:
        """Whether every piece is one character, or two pieces joined."""
        return all(
            len(text.decode(errors="surrogateescape")) == 1
            or any(text[:i] in self._ids and text[i:] in self._ids for i in range(1, len(text)))
            for text in self._ids
        )

    def _merge(self, text: bytes) -> list[int]:
        parts = []
        for char in text.decode(errors="surrogateescape"):
            encoded = char.encode(errors="surrogateescape")
            whole = encoded in self._ids and self.token_set.scheme != "byte-level"
            parts += [encoded] if whole else [bytes([byte]) for byte in encoded]
        return self._table.merged(parts) if all(part in self._ids for part in parts) else []


def token_sentences(
    sentences: Iterable[str], speller: Speller, nemo_encoding: bool = False
) -> Iterator[str]:
    """The text of a token LM. A word that the tokens cannot spell becomes <unk>."""
    symbols = speller.symbols(nemo_encoding)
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
    symbols = speller.symbols()
    tally = _Tally("were left out")
    for word in dict.fromkeys(words):
        tally.total += 1
        if ids := speller.spell(word):
            yield word + "\t" + " ".join([symbols[index] for index in ids])
        else:
            tally.miss(word)
    tally.report()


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


def _load_tokenizer(tokens: TokenSource) -> Any:
    if not isinstance(tokens, str | os.PathLike) or Path(tokens).suffix.lower() != ".json":
        return None
    text = "\n".join(read_lines(tokens, verbatim=True))
    content = json.loads(text)
    if not (isinstance(content, dict) and isinstance(content.get("model"), dict)):
        return None
    library = require("tokenizers", "tokenizers")
    try:
        tokenizer = library.Tokenizer.from_str(text)
    except Exception as error:  # the library raises nothing narrower
        raise ValueError(f"{tokens} is not a usable tokenizer: {error}") from None
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
