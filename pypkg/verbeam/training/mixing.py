"""Interpolates language models into one. The rules are in csrc/lm/estimation/mixture.h."""

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from verbeam import _core
from verbeam.decoding.language_model import LanguageModel, opened
from verbeam.files import StrPath, refuse_overwriting, writing_bytes
from verbeam.progress import step_counter
from verbeam.training.ngram import is_packed_name, read_corpus, write_tree


class Mixed(NamedTuple):
    """The weight that each model got, and the n-grams of each order in the result."""

    weights: list[float]
    counts: list[int]


def mix_lms(
    models: Sequence[StrPath],
    output: StrPath,
    weights: Sequence[float] | None = None,
    *,
    fit: Iterable[str] | None = None,
    progress: bool = False,
) -> Mixed:
    """Write one back-off model with the words and n-grams of all `models`, which are files or "en".

    The `weights` are scaled to sum to one. With `fit`, they are those that make its sentences
    likeliest, and with neither they are equal. `output` is ARPA or compiled, as for `build_lm`.
    """
    if isinstance(models, str | os.PathLike) or len(models) < 2:
        raise ValueError("mixing takes a list of two or more models")
    if weights is not None and fit is not None:
        raise ValueError("give the weights or a text to fit them on, not both")
    if is_packed_name(output):
        raise ValueError("a packed file cannot hold a mixture's back-offs; write a .vlm or .arpa")
    shares = _shares([1] * len(models) if weights is None else weights, len(models))
    with writing_bytes(output) as file:
        text = None if fit is None else read_corpus(fit, progress)
        with step_counter(progress, desc="mixing", total=len(models) + 1) as step:
            loaded = [LanguageModel(model) for model in models]
            refuse_overwriting([model.path for model in loaded], output)
            mixture = _core.Mixture([model.native for model in loaded])
            if text is not None:
                shares = mixture.fit(text)
            for index, model in enumerate(loaded):
                _add_ngrams(mixture, index, model)
                step()
            tree = mixture.mix(shares)
            del mixture, loaded, model
            write_tree(tree, output, file)
    return Mixed(shares, tree.counts())


def _shares(weights: Sequence[float], count: int) -> list[float]:
    if len(weights) != count:
        raise ValueError(f"there are {count} models but {len(weights)} weights")
    if not all(weight > 0 for weight in weights) or math.isinf(total := sum(weights)):
        raise ValueError(f"the weights must be positive numbers, got {list(weights)}")
    return [weight / total for weight in weights]


def _add_ngrams(mixture: _core.Mixture, index: int, model: LanguageModel) -> None:
    # A pipe cannot be read again.
    with opened(model.path) if model.path.is_file() else nullcontext((None, False)) as (file, _):
        try:
            mixture.add_ngrams(index, file, _core.available_cores())
        except ValueError as error:
            raise ValueError(f"{model.path}: {error}") from None
