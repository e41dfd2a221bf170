"""An n-gram model with pyctcdecode's weights, and the folder that stores both."""

import json
import math
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from verbeam.compat.pyctcdecode import constants
from verbeam.decoding import language_model
from verbeam.decoding.settings import checked
from verbeam.files import BYTE_ORDER_MARK, StrPath, read_lines, replacing, writing_text

_ATTRIBUTES_FILE = "attrs.json"
_UNIGRAMS_FILE = "unigrams.txt"


class LanguageModel:
    """`kenlm_model` is a `kenlm.Model`, a `verbeam.LanguageModel` or the file of either.

    The four weights may be set at any time. `unigrams` is None if it holds all the model's words.
    """

    JSON_ATTRS = ("alpha", "beta", "unk_score_offset", "score_boundary")

    def __init__(
        self,
        kenlm_model: Any,
        unigrams: Collection[str] | None = None,
        alpha: float = constants.DEFAULT_ALPHA,
        beta: float = constants.DEFAULT_BETA,
        unk_score_offset: float = constants.DEFAULT_UNK_LOGP_OFFSET,
        score_boundary: bool = constants.DEFAULT_SCORE_LM_BOUNDARY,
    ) -> None:
        _as_settings(alpha, beta, unk_score_offset, score_boundary)
        self.alpha = alpha
        self.beta = beta
        self.unk_score_offset = unk_score_offset
        self.score_boundary = score_boundary
        if not isinstance(kenlm_model, language_model.LanguageModel):
            path = kenlm_model if isinstance(kenlm_model, str | os.PathLike) else kenlm_model.path
            kenlm_model = language_model.LanguageModel(os.fsdecode(path))
        self.model: language_model.LanguageModel = kenlm_model
        self.unigrams = self._narrowed_to(unigrams)

    @property
    def order(self) -> int:
        return self.model.order

    @property
    def serializable_attrs(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.JSON_ATTRS}

    def reset_params(self, **params: Any) -> None:
        """Changes those of the weights that are not None, or none if one is refused."""
        if strangers := params.keys() - set(self.JSON_ATTRS):
            raise ValueError(f"{min(strangers)!r} is not among {self.JSON_ATTRS}")
        changed = {name: value for name, value in params.items() if value is not None}
        _as_settings(**self.serializable_attrs | changed)
        vars(self).update(changed)

    def settings(self) -> dict[str, float]:
        """The weights as `Decoder` takes them."""
        return _as_settings(**self.serializable_attrs)

    def save_to_dir(self, filepath: StrPath, unigram_encoding: str | None = None) -> None:
        folder = Path(filepath)
        copy = folder / self.model.path.name
        if others := [path.name for path in _models_in(folder) if path != copy]:
            raise FileExistsError(f"{folder} already holds another model, {others[0]}")
        with replacing(copy) as partial:
            shutil.copyfile(self.model.path, partial)
        words = sorted(self.unigrams or self.model.words())
        with replacing(folder / _UNIGRAMS_FILE) as partial:
            partial.write_text("".join(f"{word}\n" for word in words), unigram_encoding or "utf-8")
        with writing_text(folder / _ATTRIBUTES_FILE) as file:
            json.dump(self.serializable_attrs, file, default=float)

    @classmethod
    def load_from_dir(
        cls, filepath: StrPath, unigram_encoding: str | None = None
    ) -> "LanguageModel":
        folder = Path(filepath)
        models = _models_in(folder)
        if len(models) != 1:
            raise ValueError(
                f"{folder} must hold one language model beside {_ATTRIBUTES_FILE} and"
                f" {_UNIGRAMS_FILE}, but has {[path.name for path in models]}"
            )
        text = "\n".join(read_lines(folder / _ATTRIBUTES_FILE))
        try:
            attributes = json.loads(text)
            if not isinstance(attributes, dict) or attributes.keys() != set(cls.JSON_ATTRS):
                raise ValueError(f"expected the keys {', '.join(cls.JSON_ATTRS)}")
            _as_settings(**attributes)
        except ValueError as error:
            raise ValueError(f"{folder / _ATTRIBUTES_FILE}: {error}") from None
        listed = folder / _UNIGRAMS_FILE
        lines = (
            listed.read_text(unigram_encoding).removeprefix(BYTE_ORDER_MARK).split("\n")
            if unigram_encoding
            else read_lines(listed)
        )
        return cls(models[0], [word for line in lines if (word := line.strip())], **attributes)

    def _narrowed_to(self, unigrams: Collection[str] | None) -> list[str] | None:
        if isinstance(unigrams, str | os.PathLike):
            raise TypeError(f"unigrams must be a collection of words, not {unigrams!r}")
        listed = set(() if unigrams is None else unigrams)
        if not listed:
            return None
        words = self.model.words()
        # Lists are often in the labels' letter case, which need not be the model's.
        if not listed.issuperset(words):
            listed = {word.lower() for word in listed}
            kept = [word for word in words if word.lower() in listed]
            if not kept:
                examples = sorted(listed)[:5]
                raise ValueError(f"{self.model.path} has none of the unigrams, such as {examples}")
            if len(kept) < len(words):
                return kept
        return None


def _models_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.iterdir()
        if path.name not in (_ATTRIBUTES_FILE, _UNIGRAMS_FILE)
        and not path.name.startswith((".", "__"))
    )


def _as_settings(
    alpha: float, beta: float, unk_score_offset: float, score_boundary: bool
) -> dict[str, float]:
    if not score_boundary:
        raise ValueError(
            "lm_score_boundary=False is not supported: the search always scores <s> and </s>"
        )
    try:
        # alpha weighs natural logs, and the offset is in log10 like the model's own scores.
        weight = alpha * math.log(10)
        unknown = beta + (weight and weight * unk_score_offset)
        # Below this an unknown word is as good as ruled out.
        unknown = max(unknown, -100)
        return checked({"lm_weight": weight, "word_score": beta, "unk_score": unknown})
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot use {alpha=}, {beta=}, {unk_score_offset=}: {error}") from None
