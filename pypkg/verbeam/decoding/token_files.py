"""The files that hold a model's tokens. The core parses those of plain text."""

import json
import os
from pathlib import Path
from typing import Any

from verbeam import _core
from verbeam.files import StrPath, read_lines


def read_tokens(path: StrPath, blank_given: bool) -> list[str]:
    """The tokens in column order."""
    text = "\n".join(read_lines(path, verbatim=True))
    if Path(path).suffix.lower() != ".json":
        return _core.parse_tokens(os.fsencode(path), text, blank_given)
    try:
        return _from_json(json.loads(text))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _from_json(content: Any) -> list[str]:
    if isinstance(content, dict) and isinstance(content.get("model"), dict):
        vocabulary = content["model"].get("vocab", {})
        if isinstance(vocabulary, list):
            vocabulary = {piece: index for index, (piece, _) in enumerate(vocabulary)}
        added = {token["content"]: token["id"] for token in content.get("added_tokens") or []}
        content = vocabulary | added
    if isinstance(content, list) and all(isinstance(token, str) for token in content):
        return content
    if isinstance(content, dict):
        return in_id_order(list(content.items()))
    raise ValueError("expected a list of tokens, a map from token to id, or a tokenizer.json")


def in_id_order(pairs: list[tuple[str, int]]) -> list[str]:
    for token, index in pairs:
        if isinstance(index, dict):
            raise ValueError(
                f"expected a list of tokens or a map from token to id, but {token!r} holds a map;"
                " if there is one for each language, pass that of yours"
            )
        if not hasattr(index, "__index__"):
            raise ValueError(f"expected a map from token to id, but {token!r} has {index!r}")
        if not isinstance(token, str):
            raise TypeError(f"token {index} is {token!r}, not a string")
    return _core.in_id_order(pairs)
