"""Builds n-gram language models from sentences."""

import itertools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from verbeam import _core
from verbeam.decoding.language_model import is_arpa_name
from verbeam.files import StrPath, writing_bytes
from verbeam.progress import step_counter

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
    _refuse_string(vocabulary)
    words = None if vocabulary is None else [word.strip(" \t\r\n") for word in vocabulary]
    max_words = min(vocabulary_size or _MAX_COUNT, _MAX_COUNT)
    with writing_bytes(output) as file:
        corpus = read_corpus(sentences, progress)
        with step_counter(progress, desc="estimating", total=2 * order + 1) as step:
            tree = corpus.estimate(thresholds, words, max_words, step)
            write_tree(tree, output, file)
    return tree.counts()


def read_corpus(sentences: Iterable[str], progress: bool) -> _core.Corpus:
    _refuse_string(sentences)
    corpus = _core.Corpus()
    with step_counter(progress, desc="reading", unit=" lines") as step:
        for sentence in sentences:
            try:
                parted = sentence if sentence.isascii() else _JOINING_SPACE.sub(" ", sentence)
                corpus.add(parted.encode())
            except ValueError as error:
                raise ValueError(f"at {sentence[:40]!r}: {error}") from None
            step()
    return corpus


def is_packed_name(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".packed"


def write_tree(tree: _core.NgramTree, name: StrPath, file: BinaryIO) -> None:
    """In the format that the file's name asks for."""
    if name == "-" or is_arpa_name(name):
        tree.write_arpa(file)
    elif is_packed_name(name):
        tree.write_packed(file)
    else:
        tree.write_compiled(file)


def _refuse_string(strings: Iterable[str] | None) -> None:
    if isinstance(strings, str):
        raise TypeError("expected an iterable of strings, such as an open file, not one string")


def _thresholds(prune: Sequence[int], order: int) -> list[int]:
    if not 1 <= order <= _core.MAX_LM_ORDER:
        raise ValueError(f"the order must be from 1 to {_core.MAX_LM_ORDER}, got {order}")
    if len(prune) > order:
        raise ValueError(f"there are {len(prune)} pruning thresholds for a model of order {order}")
    if any(higher < lower for lower, higher in itertools.pairwise([0, *prune])):
        raise ValueError(f"pruning thresholds must not be negative or descend, got {list(prune)}")
    given = [min(threshold, _MAX_COUNT) for threshold in prune] or [0]
    return given + given[-1:] * (order - len(given))
