"""The files that hold a model's tokens."""

import json
import re
from pathlib import Path
from typing import Any

from verbeam.files import StrPath, read_lines

_NUMBERED = re.compile(r"[ \t]*(\S+|\s+?)[ \t]+(-?\d+(?:\.\d+)?(?:e-?\d+)?)[ \t]*")
_DISAMBIGUATION = re.compile(r"#\d+")


def read_tokens(path: StrPath) -> list[str | None]:
    """The tokens in column order. None marks an empty row that may stand for a token."""
    lines = list(read_lines(path))
    try:
        if Path(path).suffix.lower() == ".json":
            return [*_from_json(json.loads("\n".join(lines)))]
        return _from_lines(lines)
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


def _from_lines(lines: list[str]) -> list[str | None]:
    while lines and not lines[-1]:
        lines.pop()
    pairs = [_NUMBERED.fullmatch(line) for line in lines if line.strip()]
    numbered = [(pair[1], float(pair[2])) for pair in pairs if pair]
    if numbered and len(numbered) == len(pairs):
        if all(number <= 0 for _, number in numbered):  # SentencePiece's scores
            return [token for token, _ in numbered]
        tokens = in_id_order([(token, int(number)) for token, number in numbered])
        # k2 lists its graph's symbols after the model's.
        while _DISAMBIGUATION.fullmatch(tokens[-1]):
            tokens.pop()
        return [*tokens]
    for number, line in enumerate(lines, 1):
        if re.search(r"\S[ \t]+\S", line):
            raise ValueError(f"line {number} holds more than one token: {line!r}")
    return [line.strip(" \t") or (" " if line else None) for line in lines]


def in_id_order(pairs: list[tuple[str, int]]) -> list[str]:
    for token, index in pairs:
        if isinstance(index, dict):
            raise ValueError(
                f"expected a list of tokens or a map from token to id, but {token!r} holds a map;"
                " if there is one for each language, pass that of yours"
            )
        if not hasattr(index, "__index__"):
            raise ValueError(f"expected a map from token to id, but {token!r} has {index!r}")
    pairs = sorted(pairs, key=lambda pair: pair[1])
    for expected, (token, index) in enumerate(pairs):
        if index != expected:
            raise ValueError(
                f"token ids must count up from 0, but {token!r} has {index} where {expected} is"
                " due; list the tokens in the order of the emissions' columns"
            )
    return [token for token, _ in pairs]
