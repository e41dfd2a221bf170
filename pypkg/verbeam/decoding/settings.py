"""The search's settings, their defaults, and the file that stores them."""

import json
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from verbeam.files import StrPath, read_lines, writing_text

_FORMAT = "verbeam-settings"
_VERSION = 1
_RANGES = {
    "beam_size": (1, 100_000),
    "beam_size_token": (1, 1_000_000),
    "beam_threshold": (0, math.inf),
    "token_threshold": (0, math.inf),
    "lm_weight": (0, 20),
    "word_score": (-100, 100),
    "unk_score": (-100, 100),
    "sil_score": (-100, 100),
}


@dataclass(frozen=True)
class Settings:
    """docs/decoding.md gives the meanings."""

    beam_size: int
    beam_size_token: int
    beam_threshold: float
    token_threshold: float
    lm_weight: float
    word_score: float
    unk_score: float
    sil_score: float
    log_add: bool
    open_vocabulary: bool


def checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are not None, as plain values."""
    kinds = {field.name: field.type for field in fields(Settings)}
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in kinds:
            raise ValueError(f"{name!r} is not a setting; there are {', '.join(kinds)}")
        if value is None:
            continue
        if kinds[name] is bool:
            if value not in (True, False):
                raise ValueError(f"{name} must be true or false, not {value!r}")
            values[name] = bool(value)
            continue
        whole = kinds[name] is int
        low, high = _RANGES[name]
        number: Any = (
            value if isinstance(value, numbers.Integral if whole else numbers.Real) else math.nan
        )
        if not (low <= number <= high or (name == "unk_score" and number == -math.inf)):
            kind = "a whole number" if whole else "a number"
            raise ValueError(f"{name} must be {kind} from {low} to {high}, not {value!r}")
        values[name] = int(number) if whole else float(number)
    return values


def with_defaults(given: Mapping[str, Any], *, pieces: bool, lm: bool, token_lm: bool) -> Settings:
    """Fills in checked settings."""
    closed = not given.get("open_vocabulary", True) or given.get("unk_score") == -math.inf
    # A model of pieces has learned more of the language, and needs less help.
    if token_lm:
        lm_weight, word_score = (0.4, 0.5) if pieces else (1.0, 0.5)
    else:
        lm_weight, word_score = (0.4, 0.5) if pieces else (1.35, 0.0)
    lm_weight = given.get("lm_weight", lm_weight)
    word_score = given.get("word_score", word_score if lm else 0.0)
    # The margins cover what the LM can overturn. Paths through a closed vocabulary can dead-end,
    # and sums need the weak paths too.
    spare = 7 if closed else 2 if given.get("log_add") else 0
    defaults = {
        "beam_size": 32,
        "beam_size_token": 32,
        "beam_threshold": round(5 + 3 * lm_weight + spare, 3),
        "token_threshold": round(3.25 + 1.5 * lm_weight + spare, 3),
        "lm_weight": lm_weight,
        "word_score": word_score,
        "unk_score": round(word_score - 2 * lm_weight, 3),
        "sil_score": 0.0,
        "log_add": False,
    }
    closing = {"unk_score": -math.inf} if closed else {}
    return Settings(**{**defaults, **given, **closing, "open_vocabulary": not closed})


def read_settings(path: StrPath) -> dict[str, Any]:
    text = "\n".join(read_lines(path))
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise ValueError(f'it lacks "format": "{_FORMAT}"')
        if content.get("version") != _VERSION:
            raise ValueError(f"it has version {content.get('version')}, and this is {_VERSION}")
        if not isinstance(content.get("settings"), dict):
            raise ValueError('it lacks "settings"')
        return checked(content["settings"])
    except ValueError as error:
        raise ValueError(f"{path} is not a usable settings file: {error}") from None


def write_settings(path: StrPath, settings: Mapping[str, Any]) -> None:
    content = {"format": _FORMAT, "version": _VERSION, "settings": checked(settings)}
    with writing_text(path) as file:
        print(json.dumps(content, indent=2), file=file)
