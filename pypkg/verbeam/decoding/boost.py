"""Compiles boost lists for a decoder."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from itertools import islice, product

from verbeam import _core
from verbeam.decoding.phrases import Phrase, PhraseSource, list_phrases
from verbeam.decoding.tables import Tables

_MOST_READINGS = 8
_WORDS = r"[A-Za-z']+(?: [A-Za-z']+)*"
_INITIALS = re.compile(r"(?<!\S)(?:[^\W\d]\.){2,}(?!\S)")
_PLAIN_PHRASE = re.compile(_WORDS)
_PLAIN_LIST = re.compile(rf"{_WORDS}(?:\n{_WORDS})*")


class Boost:
    """A compiled, immutable boost list. `unspellable` names the phrases that were left out."""

    def __init__(self, source: PhraseSource, tables: Tables, decoder: _core.Decoder) -> None:
        self.decoder = decoder
        self.phrases: Sequence[str | Phrase]
        texts: list[str]
        keys = _plain_keys(source, tables) if isinstance(source, list) else None
        if keys and isinstance(source, list):
            self.phrases = texts = source.copy()
            weights = [1.0] * len(texts)
        else:
            self.phrases = phrases = list_phrases(source)
            forms = [(phrase, key) for phrase in phrases for key in _keys(phrase, tables)]
            texts = [phrase.text for phrase, _ in forms]
            keys = [key for _, key in forms]
            weights = [phrase.weight for phrase, _ in forms]
        self.native = decoder.compile_boost(texts, keys, weights)

        self.unspellable: list[str] = []
        if failed := set(self.native.unspellable()):
            spelled = {text for index, text in enumerate(texts) if index not in failed}
            self.unspellable = [text for text in dict.fromkeys(texts) if text not in spelled]
        if self.unspellable:
            warnings.warn(
                f"the tokens cannot spell {len(self.unspellable)} of the boosted phrases, such as"
                f" {self.unspellable[:5]}; give each a spoken form",
                stacklevel=4,
            )

    def __reduce__(self) -> tuple[type[list[object]], tuple[Sequence[str | Phrase]]]:
        """Arrives as its phrases, which any decoder takes."""
        return list, (self.phrases,)

    def __repr__(self) -> str:
        return f"<Boost of {len(self.phrases)} phrases>"


def _plain_keys(phrases: list[str], tables: Tables) -> list[str] | None:
    """Spells a list of ordinary words all at once, since a fresh list may come with each call."""
    try:
        joined = "\n".join(phrases)
    except TypeError:
        return None
    if not (tables.spaced and tables.spelling.case and _PLAIN_LIST.fullmatch(joined)):
        return None
    if tables.lexicon and any(map(tables.irregular_keys, joined.split())):
        return None
    keys = tables.spelling.case(joined).split("\n")
    return keys if len(keys) == len(phrases) else None


def _keys(phrase: Phrase, tables: Tables) -> list[str]:
    """The ways in which the tokens might spell the phrase."""
    spoken = phrase.spoken or phrase.text
    if "." not in tables.spelling.marks:
        # Without its stops, "U.S." would be the word "us".
        spoken = _INITIALS.sub(lambda found: " ".join(found[0].split(".")[:-1]), spoken)
    forms = [spoken]
    if not _PLAIN_PHRASE.fullmatch(spoken):
        from verbeam.normalization import spoken_forms

        forms = [unicodedata.normalize("NFC", spoken), spoken.replace("-", " ")]
        forms += spoken_forms(spoken, _MOST_READINGS)
        # For models whose alphabet has no accents.
        forms += [re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", f)) for f in forms]
    if not tables.spelling.case:
        forms += [case(form) for form in forms for case in (str.lower, str.capitalize, str.title)]
    words: list[Sequence[str]] = [tables.spelling.key(form).split() for form in forms]
    if tables.lexicon:
        choices = (tables.irregular_keys(w) or [tables.spelling.key(w)] for w in spoken.split())
        words += (" ".join(keys).split() for keys in islice(product(*choices), _MOST_READINGS))
    return list(dict.fromkeys(" ".join(w if tables.spaced else "".join(w)) for w in words))
