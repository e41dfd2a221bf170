"""What each column of the emissions writes, and which one is the blank."""

import operator
import os
import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from verbeam.decoding.token_files import in_id_order, read_tokens
from verbeam.files import StrPath

TokenSource = StrPath | Iterable[str] | Mapping[str, int]
Scheme = Literal["characters", "sentencepiece", "byte-level", "wordpiece"]

MAX_TOKENS = 1_000_000
SEPARATORS = ("|", " ", "▁", "<space>", "<SPACE>", "[SPACE]")

_BLANKS = {"", "<blank>", "[blank]", "<blk>", "<b>", "<ctc_blank>", "<ctc-blank>", "<epsilon>"}
_STAND_IN_BLANKS = {"<pad>", "[pad]", "<eps>"}
_SPECIAL = re.compile(r"<[^<>]+>|\[\w{2,}\]|⁇")
_END_MARKED = re.compile(r"\w+(?:@@|</w>)")
_BYTE_PIECE = re.compile(r"<0x([0-9A-Fa-f]{2})>")

# Byte-level BPE shows each unprintable byte as the next free character from U+0100.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(0x100 + index): byte for index, byte in enumerate(sorted({*range(256)} - {*_PRINTABLE}))
}


class Piece(NamedTuple):
    """`text` holds any bytes that are not whole UTF-8 as surrogate escapes."""

    text: str
    starts_word: bool

    @property
    def separates(self) -> bool:
        return self.starts_word and not self.text


class TokenSet:
    """A model's tokens. docs/decoding.md gives the rules that find the blank and the separator.

    `names` and `pieces` have an item for each column, the blank included. `separator` is the index
    of the token that only parts words, if there is one. `aliases` holds other names by which a
    lexicon may call the tokens.
    """

    def __init__(
        self,
        tokens: TokenSource,
        blank: int | str | None = None,
        separator: int | str | None = None,
    ) -> None:
        self.names = _list_names(tokens, blank_given=blank is not None)
        if blank is None:
            self.blank = _find_blank(self.names)
        else:
            self.blank = _index_of(blank, self.names, "blank", len(self.names))
        if self.blank == len(self.names):
            self.names.append("<blank>")
        self.aliases: Mapping[str, int] = {}
        others = self.names[: self.blank] + self.names[self.blank + 1 :]
        self.scheme = _find_scheme(others)
        self.separator = self._find_separator(separator, others)
        self.pieces = [_piece(name, self.scheme) for name in self.names]
        self.pieces[self.blank] = Piece("", False)
        if self.separator is not None:
            self.pieces[self.separator] = Piece("", True)
        else:
            self.separator = next((i for i, p in enumerate(self.pieces) if p.separates), None)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def marks_words(self) -> bool:
        """Whether the tokens show where words begin."""
        return any(piece.starts_word for piece in self.pieces)

    def _find_separator(self, given: int | str | None, others: list[str]) -> int | None:
        if given is not None and given != "":
            index = _index_of(given, self.names, "separator", len(self.names) - 1)
            if index == self.blank:
                raise ValueError(f"token {index} cannot be both the blank and the separator")
            return index
        if given == "" or self.scheme != "characters":
            return None
        found = [name for name in SEPARATORS if name in others]
        if len(found) > 1:
            raise ValueError(f"any of {found} could part the words; choose with `separator=`")
        if found:
            return self.names.index(found[0])
        if marked := next((name for name in others if _END_MARKED.fullmatch(name)), None):
            raise ValueError(
                f"pieces such as {marked!r} mark how a word ends, which is not supported; pass"
                ' separator="" to have them written as they are'
            )
        return None


def _list_names(tokens: TokenSource, blank_given: bool) -> list[str]:
    if isinstance(tokens, str | os.PathLike):
        names = _without_empty_rows(read_tokens(tokens), tokens, blank_given)
    elif isinstance(tokens, Mapping):
        names = in_id_order(list(tokens.items()))
    elif isinstance(tokens, set | frozenset):
        raise TypeError("a set has no order; list the tokens in the order of the columns")
    else:
        names = list(tokens)
    if not 0 < len(names) <= MAX_TOKENS:
        raise ValueError(f"there must be from 1 to {MAX_TOKENS} tokens, not {len(names)}")
    for index, name in enumerate(names):
        if not isinstance(name, str):
            raise TypeError(f"token {index} is {name!r}, not a string")
    return names


def _without_empty_rows(rows: list[str | None], path: StrPath, blank_given: bool) -> list[str]:
    """A row lost by mistake shows as a wrong number of columns, unless it was the blank."""
    written = [row for row in rows if row is not None and row != " "]
    if any(name in written for name in SEPARATORS) or _find_scheme(written) != "characters":
        rows = [None if row == " " else row for row in rows]
    named_blank = any(name.lower() in _BLANKS | _STAND_IN_BLANKS for name in written)
    if None in rows and not (named_blank or blank_given):
        raise ValueError(
            f"{path}: line {rows.index(None) + 1} is empty, and no token is named as the blank;"
            " write <blank> or <space> there, or delete the line"
        )
    return [row for row in rows if row is not None]


def _index_of(token: int | str, names: list[str], role: str, highest: int) -> int:
    if isinstance(token, str):
        if token not in names:
            raise ValueError(f"the {role} {token!r} is not among the tokens")
        return names.index(token)
    if not 0 <= operator.index(token) <= highest:
        raise ValueError(f"the {role}'s index must be from 0 to {highest}, not {token}")
    return operator.index(token)


def _find_blank(names: list[str]) -> int:
    found = [index for index, name in enumerate(names) if name.lower() in _BLANKS]
    if not found:
        found = [index for index, name in enumerate(names) if name.lower() in _STAND_IN_BLANKS]
        # fairseq's order, where the blank is <s>; after conversion it may be <pad>.
        if found and names[0] == "<s>":
            found.insert(0, 0)
    if len(found) > 1:
        choices = ", ".join(f"{index} ({names[index]!r})" for index in found)
        raise ValueError(f"the blank could be any of the tokens {choices}; choose with `blank=`")
    return found[0] if found else len(names)


def _find_scheme(names: list[str]) -> Scheme:
    def count(*marks: str) -> int:
        return sum(name.startswith(marks) and name.strip("#") not in ("", *marks) for name in names)

    counts: dict[Scheme, int] = {
        "characters": 0,
        "sentencepiece": count("▁", " "),
        "byte-level": count("Ġ") + ("Ġ" in names and not {*SEPARATORS} & {*names}),
        "wordpiece": count("##"),
    }
    return max(counts, key=counts.__getitem__)


def _piece(name: str, scheme: Scheme) -> Piece:
    if byte := _BYTE_PIECE.fullmatch(name):
        text = bytes.fromhex(byte[1]).decode(errors="surrogateescape")
    elif _SPECIAL.fullmatch(name):
        # WordPiece's [UNK] stands for a whole word.
        return Piece("", scheme == "wordpiece")
    elif scheme == "wordpiece":
        continues = name.startswith("##") and name != "##"
        # Its tokenizer cuts marks off their words; they belong to the word before.
        return Piece(name[2:] if continues else name, not continues and name not in ",.?!;:")
    elif scheme == "byte-level" and all(char in _BYTE_OF for char in name):
        text = bytes(_BYTE_OF[char] for char in name).decode(errors="surrogateescape")
    else:
        text = name.replace("▁", " ") if scheme == "sentencepiece" else name
    return Piece(" ".join(text.split()), text[:1].isspace())
