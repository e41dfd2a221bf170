"""The search's settings and their file. They are listed in csrc/search/setting_specs.h."""

import json
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from verbeam import _core
from verbeam.files import StrPath, read_lines, writing_text

_FORMAT = "verbeam-settings"
_VERSION = 1


@dataclass(frozen=True)
class Settings:
    """The values in use, with their types. docs/decoding.md gives the meanings."""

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


KINDS = {spec.name: spec.kind for spec in _core.SETTINGS}
SEARCH_KINDS = {spec.name: spec.kind for spec in _core.SETTINGS if spec.steers_search}


def checked(given: Mapping[str, Any], kinds: Mapping[str, Any] = SEARCH_KINDS) -> dict[str, Any]:
    """The settings that are not None, as plain values of the type that `kinds` gives each."""
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in kinds:
            raise ValueError(f"{name!r} is not a setting; there are {', '.join(kinds)}")
        if value is not None:
            _core.check_setting(name, _number(value, kinds[name]), repr(value))
            values[name] = kinds[name](value)
    return values


def _number(value: Any, kind: type) -> float:
    """NaN, which is in no range, for a value of another kind."""
    if kind is bool:
        return bool(value) if value in (True, False) else math.nan
    if isinstance(value, numbers.Integral):
        return float(value) if int(value).bit_length() < 64 else math.nan
    return float(value) if kind is float and isinstance(value, numbers.Real) else math.nan


def with_defaults(given: Mapping[str, Any], tables: _core.SearchTables, has_lm: bool) -> Settings:
    """Fills in checked settings."""
    values = _core.with_defaults(given, tables, has_lm)
    return Settings(**{name: kind(values[name]) for name, kind in SEARCH_KINDS.items()})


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
