"""Labels in pyctcdecode's normal form, which alphabet.json stores."""

import json
import re
from collections import Counter
from collections.abc import Iterable

from verbeam.decoding.tokens import TokenSet

BPE_TOKEN = "▁"
UNK_TOKEN = "⁇"
UNK_BPE_TOKEN = "▁⁇▁"
# transformers imports these two.
BLANK_TOKEN_PTN = re.compile(r"[<\[]pad[>\]]$", re.IGNORECASE)
UNK_TOKEN_PTN = re.compile(r"[<\[]unk[>\]]$", re.IGNORECASE)

_BRACKETED = re.compile(r"[<\[].+[>\]]")


class Alphabet:
    """The blank is "". A space parts the words, or with `is_bpe` a ▁ starts each."""

    def __init__(self, labels: list[str], is_bpe: bool) -> None:
        self._labels = list(labels)
        self.is_bpe = is_bpe

    @property
    def labels(self) -> list[str]:
        return list(self._labels)

    @classmethod
    def build_alphabet(cls, labels: Iterable[str]) -> "Alphabet":
        """Takes the labels as a model's tokenizer names them."""
        names = list(labels)
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(f"the labels hold {repeated[0]!r} more than once")
        wordpiece = any(name.startswith("##") for name in names)
        is_bpe = wordpiece or any(name.startswith(BPE_TOKEN) for name in names)
        if is_bpe and any(" " in name for name in names):
            raise ValueError("the labels mark words both with a space and with ▁ or ##")

        for index, name in enumerate(names):
            if BLANK_TOKEN_PTN.match(name):
                names[index] = ""
            elif UNK_TOKEN_PTN.match(name):
                names[index] = UNK_BPE_TOKEN if is_bpe else UNK_TOKEN
            elif _BRACKETED.fullmatch(name):
                continue
            elif wordpiece and name not in ("", BPE_TOKEN, UNK_BPE_TOKEN):
                names[index] = name[2:] if name.startswith("##") else BPE_TOKEN + name
        for stand_in, name in {} if is_bpe else {"|": " ", "_": ""}.items():
            if stand_in in names and name not in names:
                names[names.index(stand_in)] = name
        return cls(names if "" in names else [*names, ""], is_bpe)

    def dumps(self) -> str:
        return json.dumps({"labels": self._labels, "is_bpe": self.is_bpe})

    @classmethod
    def loads(cls, s: str) -> "Alphabet":
        match json.loads(s):
            case {"labels": list(labels), "is_bpe": bool(is_bpe)} if all(
                isinstance(label, str) for label in labels
            ):
                return cls(labels, is_bpe)
        raise ValueError('an alphabet needs "labels", a list of strings, and "is_bpe"')

    def token_set(self) -> TokenSet:
        if "" not in self._labels:
            raise ValueError('the alphabet has no blank (""); make it with build_alphabet')
        names = ["<unk>" if name == UNK_BPE_TOKEN else name for name in self._labels]
        return TokenSet(names, names.index(""), " " if " " in names else "")
