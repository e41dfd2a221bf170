"""Builds n-gram language models from sentences."""

import gzip
import itertools
import lzma
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tqdm import tqdm

from verbeam import _core
from verbeam.decoding.language_model import is_arpa_name
from verbeam.files import StrPath, replacing

_MAX_COUNT = 2**32 - 1
# No decoder writes a word with a no-break space in it. One that stands alone is a word in NeMo's
# encoding of tokens.
_JOINING_SPACE = re.compile(r"[^\S \t\r\n](?:(?<=[^ \t].)|(?=[^ \t\r\n]))")


def build_lm(
    sentences: Iterable[str],
    output: StrPath,
    order: int = 4,
    *,
    prune: Sequence[int] = (),
    vocabulary: Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    progress: bool = False,
) -> list[int]:
    """Write an interpolated modified Kneser-Ney model, and give its n-gram counts by order.

    `output` becomes ARPA if it is "-" or ends in .arpa, .arpa.gz or .arpa.xz, a packed model if it
    ends in .packed, and a compiled one otherwise. `prune` drops n-grams seen that often or less,
    one threshold an order, and the last serves the higher orders. Only words in `vocabulary`
    stay, and of those the `vocabulary_size` commonest.
    """
    thresholds = _thresholds(prune, order)
    if vocabulary_size is not None and vocabulary_size < 1:
        raise ValueError(f"the vocabulary size must be at least 1, got {vocabulary_size}")
    if isinstance(sentences, str) or isinstance(vocabulary, str):
        raise TypeError("expected an iterable of strings, such as an open file, not one string")
    words = None if vocabulary is None else [word.strip(" \t\r\n") for word in vocabulary]
    max_words = min(vocabulary_size or _MAX_COUNT, _MAX_COUNT)
    hidden = None if progress else True
    with _writing(output) as file:
        corpus = _core.Corpus()
        for sentence in tqdm(sentences, "reading", unit=" lines", leave=False, disable=hidden):
            try:
                parted = sentence if sentence.isascii() else _JOINING_SPACE.sub(" ", sentence)
                corpus.add(parted.encode())
            except ValueError as error:
                raise ValueError(f"at {sentence[:40]!r}: {error}") from None
        with tqdm(desc="estimating", total=2 * order + 1, leave=False, disable=hidden) as bar:
            tree = corpus.estimate(thresholds, words, max_words, bar.update)
            if output == "-" or is_arpa_name(output):
                tree.write_arpa(file)
            elif Path(output).suffix.lower() == ".packed":
                tree.write_packed(file)
            else:
                tree.write_compiled(file)
    return tree.counts()


def _thresholds(prune: Sequence[int], order: int) -> list[int]:
    if not 1 <= order <= _core.MAX_LM_ORDER:
        raise ValueError(f"the order must be from 1 to {_core.MAX_LM_ORDER}, got {order}")
    if len(prune) > order:
        raise ValueError(f"there are {len(prune)} pruning thresholds for a model of order {order}")
    if any(higher < lower for lower, higher in itertools.pairwise([0, *prune])):
        raise ValueError(f"pruning thresholds must not be negative or descend, got {list(prune)}")
    given = [min(threshold, _MAX_COUNT) for threshold in prune] or [0]
    return given + given[-1:] * (order - len(given))


@contextmanager
def _writing(output: StrPath) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if output == "-":
        yield sys.stdout.buffer
        return
    suffix = Path(output).suffix.lower()
    with replacing(output) as partial, partial.open("wb") as file:
        # The default levels would take many times longer than building the model.
        if suffix == ".gz":
            with gzip.GzipFile("", "wb", 4, file, mtime=0) as compressed:
                yield compressed
        elif suffix == ".xz":
            with lzma.open(file, "wb", preset=1) as compressed_xz:
                yield compressed_xz
        else:
            yield file
