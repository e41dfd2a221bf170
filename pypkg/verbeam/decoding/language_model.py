"""N-gram language models, from any of the files that hold them."""

import gzip
import lzma
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from verbeam import _core, embedded
from verbeam.files import UNPACKING_ERRORS, StrPath, replacing

_ENGLISH = "lm-en.packed"
_DECOMPRESSORS = {b"\x1f\x8b": gzip, b"\xfd7zXZ\x00": lzma}


class LanguageModel:
    """An immutable n-gram model, which any number of decoders and threads may share.

    `source` is an ARPA file (plain, gzip or xz), a KenLM binary or a compiled file; the content
    tells which. The string "en" names the embedded English model.
    """

    def __init__(self, source: StrPath) -> None:
        if source == "en":
            source = embedded.model_path(_ENGLISH, "a language model file")
        self.path = Path(source).absolute()
        self.native = _load(self.path)
        for flaw in self.native.warnings():
            warnings.warn(f"{self.path}: {flaw}", stacklevel=2)

    @property
    def counts(self) -> list[int]:
        """How many n-grams there are of each order, from the unigrams up."""
        return self.native.counts()

    @property
    def order(self) -> int:
        return len(self.counts)

    @property
    def word_count(self) -> int:
        """The length of `words()`."""
        return self.counts[0] - 3

    @property
    def memory_bytes(self) -> int:
        return self.native.memory_bytes()

    def words(self) -> list[str]:
        """Every word but <s>, </s> and <unk>."""
        return self.native.words()

    def commonest(self, count: int) -> list[str]:
        """The words with the highest unigram probabilities, highest first."""
        if count < 0:
            raise ValueError(f"count must not be negative, got {count}")
        return self.native.commonest(count)

    def score(self, sentence: str, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of the words, after <s> if `bos` and with </s> if `eos`."""
        return self.native.score(_encode(sentence), bos, eos)

    def save(self, path: StrPath) -> None:
        """Write the compiled file, which opens at once."""
        if (
            path == "-"
            or is_arpa_name(path)
            or Path(path).suffix.lower() in (".gz", ".xz", ".packed")
        ):
            raise ValueError(f"{path} is no name for a compiled model; use one such as lm.vlm")
        with replacing(path) as partial, partial.open("wb") as file:
            self.native.save(file)

    def __contains__(self, word: str) -> bool:
        return self.native.find(_encode(word)) != 0

    def __reduce__(self) -> tuple[type["LanguageModel"], tuple[StrPath]]:
        # Another machine has the embedded model in another place.
        return type(self), ("en" if self.path == embedded.FOLDER / _ENGLISH else self.path,)

    def __repr__(self) -> str:
        return f"<LanguageModel of order {self.order} with {self.word_count} words: {self.path}>"


def is_arpa_name(path: StrPath) -> bool:
    return Path(path).name.lower().endswith((".arpa", ".arpa.gz", ".arpa.xz"))


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


@contextmanager
def opened(path: Path) -> Iterator[tuple[BufferedIOBase, bool]]:
    """A model's bytes, and whether they are being decompressed."""
    with path.open("rb") as file:
        for magic, codec in _DECOMPRESSORS.items():
            if file.peek().startswith(magic):
                try:
                    with codec.open(file) as unpacked:
                        yield unpacked, True
                except UNPACKING_ERRORS as error:
                    raise ValueError(f"{path}: the file is cut short or corrupt: {error}") from None
                return
        yield file, False


def _load(path: Path) -> _core.LanguageModel:
    name = os.fsencode(path)
    with opened(path) as (file, compressed):
        if compressed or not path.is_file():
            return _core.LanguageModel.read(name, file)
    return _core.LanguageModel.load(name)
