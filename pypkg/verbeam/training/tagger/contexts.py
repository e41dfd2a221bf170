"""Sentences that come with their spoken side, and fresh values for them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from random import Random

from verbeam import _core
from verbeam.files import StrPath, plain_suffix, read_lines
from verbeam.normalization import normalize
from verbeam.training.tagger.google_format import PLAIN, PUNCT, Token, read_sentences
from verbeam.training.tagger.regrouping import written_token
from verbeam.training.tagger.values import ordinal
from verbeam.training.tagger.written_text import split_token

# The class of a span until the grammar has given it one.
_GIVEN = "GIVEN"
_SPAN = re.compile(r"\{([^{}|]+)\|([^{}|]+)\}")
# Words that can stand for each other. "One" cannot, since its noun is singular.
_ALIKE = [
    *(
        [normalize(name(number)) for number in numbers]
        for numbers in (range(2, 10), range(10, 20), range(20, 100, 10))
        for name in (str, ordinal)
    ),
    list("bcdefghjklmnpqrstuvwxyz"),
]
_FELLOWS = {word: words for words in _ALIKE for word in words}
# Any value of these shapes fits wherever another does.
_INTERCHANGEABLE = {"TIME", "TELEPHONE", "POSTCODE", "ELECTRONIC", "SPELLING", "VERSION", "PRICE"}
_INTERCHANGEABLE_BY_SIZE = {"DIGIT", "CODE", "SCORE", "LETTERS", "CARDINAL", "DECIMAL"}


def given_sentences(path: StrPath) -> Iterator[list[Token]]:
    """From a Google file (.tsv), or from lines such as "Take {ten milligrams|10 mg} daily."."""
    if plain_suffix(path) == ".tsv":
        yield from read_sentences([path])
        return
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith("#") or not line.strip():
            continue
        parts = _SPAN.split(line)
        if re.search("[{}]", "".join(parts)):
            raise ValueError(f"{path}, line {number}: braces must hold {{spoken|written}}")
        sentence = _plain_tokens(parts[0])
        for spoken, written, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            sentence.append(Token(_GIVEN, written.strip(), " ".join(spoken.lower().split())))
            sentence += _plain_tokens(after)
        yield sentence


def _plain_tokens(text: str) -> list[Token]:
    tokens = []
    for part in text.replace("-", " ").replace("’", "'").split():
        _, word, after = split_token(part)
        tokens += [Token(PLAIN, word, word.lower())] * bool(word)
        tokens += [Token(PUNCT, after, "")] * bool(after)
    return tokens


class Variation:
    """Gives regrouped sentences other values of the same shapes."""

    def __init__(self, sentences: Iterable[list[Token]], chance: Random) -> None:
        self._chance = chance
        self._values: dict[tuple[str, int], list[Token]] = defaultdict(list)
        for sentence in sentences:
            for token in filter(_is_interchangeable, sentence):
                self._values[_pool_of(token)].append(token)

    def varied(self, sentence: list[Token]) -> list[Token]:
        tokens = []
        for at, token in enumerate(sentence):
            beside = sentence[max(at - 1, 0) : at] + sentence[at + 1 : at + 2]
            # Another value might run into a number that stands next to it.
            apart = not any(t.changes or t.spoken in _FELLOWS or t.spoken == "one" for t in beside)
            if _is_interchangeable(token) and apart and self._chance.random() < 0.3:
                token = self._chance.choice(self._values[_pool_of(token)])
            tokens.append(self._reworded(token))
        return tokens

    def _reworded(self, token: Token) -> Token:
        words = token.spoken.split()
        if token.kind == PLAIN:
            swaps = token.written in _ALIKE[0] and self._chance.random() < 0.4
            word = self._chance.choice(_ALIKE[0])
            return Token(PLAIN, word, word) if swaps else token
        # A year keeps its century, and a unit or an address its letters.
        kept = {"twenty", "nineteen", "eighteen", "two"} if token.kind == "DATE" else set()
        if token.kind not in ("CODE", "POSTCODE", "LETTERS", "SPELLING"):
            kept |= set(_ALIKE[-1])
        for _ in range(3 * token.changes):
            fresh = [
                self._chance.choice(_FELLOWS[word])
                if word in _FELLOWS and word not in kept and self._chance.random() < 0.6
                else word
                for word in words
            ]
            fitting = [
                candidate
                for candidate in _core.Lattice("en", fresh).candidates
                if (candidate.first, candidate.last, candidate.shape) == (0, len(fresh), token.kind)
            ]
            if fitting:
                return written_token(min(fitting, key=lambda c: c.cost), " ".join(fresh))
        return token


def _is_interchangeable(token: Token) -> bool:
    # A digit on its own is written only after a label.
    by_size = token.kind in _INTERCHANGEABLE_BY_SIZE and len(token.written) > 1
    return by_size or token.kind in _INTERCHANGEABLE


def _pool_of(token: Token) -> tuple[str, int]:
    if token.kind == "ELECTRONIC":
        return token.kind, "@" in token.written
    # Two characters, three or four, five to eight, and so on.
    size = (len(token.written) - 1).bit_length()
    return token.kind, 0 if token.kind in _INTERCHANGEABLE else size
