"""Lower-cased words to the ids that a tagger's encoder reads."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verbeam import _core
from verbeam.extras import require
from verbeam.formatting.base_models import base_folder
from verbeam.formatting.model_folder import TaggerModel

# The first two lines of a compact vocabulary: no piece, and an ending that is not listed.
RESERVED_PIECES = ["[NONE]", "[ENDING]"]
ENDING_PREFIX = "##"
# Of a word's pieces, a Hugging Face encoder gets this many, so that a window's length is bounded.
MAX_PIECES_A_WORD = 3


class Encoded(NamedTuple):
    # Zero-padded. [batch, words, 2] for the compact encoder, else [batch, pieces].
    ids: NDArray[np.int64]
    # [batch]: the positions in use.
    lengths: NDArray[np.int64]
    # [batch, words]: the position whose logits are each word's; zero past the last word.
    first_pieces: NDArray[np.int64]


class CompactPieces:
    """A word takes one position: its longest known start and the rest's longest known ending."""

    def __init__(self, vocabulary: str) -> None:
        self.native = _core.CompactPieces("\n".join(vocabulary.split()))
        self.word_ids = lru_cache(1 << 18)(self._word_ids)

    def _word_ids(self, word: str) -> tuple[int, int]:
        start, ending = self.native.ids(word)
        return start, ending

    def encode(self, sentences: Sequence[Sequence[str]]) -> Encoded:
        lengths = np.array([len(words) for words in sentences], np.int64)
        positions = np.arange(lengths.max())
        used = positions < lengths[:, None]
        ids = np.zeros((*used.shape, 2), np.int64)
        ids[used] = [self.word_ids(word) for words in sentences for word in words]
        return Encoded(ids, lengths, positions * used)


class TransformerPieces:
    """A Hugging Face tokenizer, applied so that every word has at least one piece."""

    def __init__(self, vocabulary: str) -> None:
        tokenizers = require("tokenizers", "large")
        try:
            self._tokenizer = tokenizers.Tokenizer.from_str(vocabulary)
        # It has no narrower class of errors.
        except Exception as error:
            raise ValueError(f"cannot read the tagger's tokenizer.json: {error}") from None
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        probe = self._tokenizer.encode("a")
        inner = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._opening, self._closing = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self.word_ids = lru_cache(1 << 18)(self._word_ids)

    def _word_ids(self, word: str) -> list[int]:
        # Byte-level tokenizers mark a word's start by the space before it.
        ids: list[int] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return ids[:MAX_PIECES_A_WORD] or [0]

    def length(self, words: Sequence[str]) -> int:
        return len(self._opening) + sum(map(len, map(self.word_ids, words))) + len(self._closing)

    def encode(self, sentences: Sequence[Sequence[str]]) -> Encoded:
        first_pieces = np.zeros((len(sentences), max(map(len, sentences))), np.int64)
        rows = []
        for words, firsts in zip(sentences, first_pieces, strict=True):
            row = list(self._opening)
            for at, word in enumerate(words):
                firsts[at] = len(row)
                row += self.word_ids(word)
            rows.append(row + self._closing)
        lengths = np.array([len(row) for row in rows], np.int64)
        ids = np.zeros((len(rows), lengths.max()), np.int64)
        for padded, row in zip(ids, rows, strict=True):
            padded[: len(row)] = row
        return Encoded(ids, lengths, first_pieces)


def vocabulary_of(model: TaggerModel) -> str:
    """An adapter has its base's tokenizer."""
    if model.encoder["type"] != "adapter":
        return model.vocabulary
    return (base_folder(model.encoder["base"]) / "tokenizer.json").read_text("utf-8-sig")


def word_pieces(model: TaggerModel) -> CompactPieces | TransformerPieces:
    kind = CompactPieces if model.encoder["type"] == "compact" else TransformerPieces
    return kind(vocabulary_of(model))
