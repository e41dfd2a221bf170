"""Splits words into a model's tokens. The search needs no split: it takes whichever it hears."""

import json
import os
from itertools import pairwise
from pathlib import Path
from typing import Any

from verbeam._core import KeyStyle
from verbeam.decoding.tokens import TokenSet, TokenSource
from verbeam.extras import require
from verbeam.files import read_lines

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
        self._table = _PieceTable(self._ids)
        self._merges = token_set.scheme in ("sentencepiece", "byte-level") and self._is_bpe()

    def spell(self, word: str) -> list[int] | None:
        """The word's token ids, in another letter case if need be. None if there are none."""
        if len(word) > _LONGEST_WORD:
            return None
        for form in dict.fromkeys((word, word.lower(), word.upper())):
            if ids := self._split(form):
                return ids
        return None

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


class WordSplitter:
    """A closed lexicon works only if it splits a word as the model does. That is not recorded in
    a token list, so a word gets the splits of both usual kinds of tokenizer."""

    def __init__(self, token_set: TokenSet, spelling: KeyStyle) -> None:
        self._spelling = spelling
        self._pieces = token_set.scheme != "characters"
        # In flashlight's lexicons a word of characters ends with the separator.
        self._ending = [] if self._pieces or token_set.separator is None else [token_set.separator]
        ids: dict[bytes, int] = {}
        # Of "The", "the," and "the", the last must stand for the word.
        for index, piece in sorted(
            enumerate(token_set.pieces), key=lambda pair: spelling.key(pair[1].text) != pair[1].text
        ):
            text = " " * piece.starts_word + spelling.key(piece.text)
            ids.setdefault(text.encode(errors="surrogateescape"), index)
        self._table = _PieceTable(ids)

    def splits(self, word: str) -> list[list[int]]:
        """The word's spellings as token ids; none if the tokens cannot write it."""
        key = self._spelling.key(word)
        letters = [char.encode(errors="surrogateescape") for char in " " * self._pieces + key]
        found = [self._table.longest_first(b"".join(letters))]
        if self._pieces and (merged := self._table.merged(letters)) != found[0]:
            found.append(merged)
        return [[*split, *self._ending] for split in found if split and key]


class _PieceTable:
    """`ids` maps each piece's bytes to its token. A split is empty if there is none."""

    def __init__(self, ids: dict[bytes, int]) -> None:
        self.ids = ids
        self._longest = max(map(len, ids), default=0)

    def longest_first(self, text: bytes) -> list[int]:
        """WordPiece's rule, and close to a unigram model's choice. It backs out of dead ends."""
        cuts, dead_ends = [0], set()
        while cuts and (start := cuts[-1]) < len(text):
            for end in range(min(start + self._longest, len(text)), start, -1):
                if text[start:end] in self.ids and end not in dead_ends:
                    cuts.append(end)
                    break
            else:
                dead_ends.add(cuts.pop())
        return [self.ids[text[start:end]] for start, end in pairwise(cuts)]

    def merged(self, symbols: list[bytes]) -> list[int]:
        """Byte-pair encoding, whose tokens are listed in the order of their merges."""
        ids, parts = self.ids, symbols.copy()
        while merges := [
            (ids[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ids
        ]:
            _, at = min(merges)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [ids[part] for part in parts] if all(part in ids for part in parts) else []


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
