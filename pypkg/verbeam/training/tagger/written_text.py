"""Ordinary text as a corpus for the punctuation and case heads."""

import html
import random
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from verbeam.files import StrPath, read_lines
from verbeam.formatting.model_folder import MARKS
from verbeam.training.tagger.corpus import CAPITAL, LOWER, UNLABELLED, Corpus, case_of

NO_MARK, COMMA, STOP, QUESTION = range(len(MARKS))

# A transcriber's remarks: <laugh>, [inaudible 00:12].
_REMARK = re.compile(r"<[^<>]{1,60}>|\\?\[[^\[\]]{1,60}\]")
_RUN_ON = re.compile(r"(\.\.\.|…|—|--)(?=\w)")
_HYPHEN = re.compile(r"-(?<=[^\W\d]-)(?=[^\W\d])")
_OPENING = "\"'“‘«„([{¿¡*_.…—–-"
_CLOSING = "\"'”»“)]}*_.…—–-,;:!?。，、？！"
# Recognisers differ on hyphens, so the model sees words both ways.
_SPLIT_HYPHENS = 0.6
_DOCUMENT_END, _PARAGRAPH_END = "\n\n", "\n"


def cleaned(line: str) -> str:
    """A paragraph without remarks and markup, and with a space after each dash or ellipsis."""
    line = _REMARK.sub(" ", html.unescape(line)).replace("’", "'")
    return _RUN_ON.sub(r"\1 ", line)


def mark_of(symbols: str) -> int:
    """The nearest of the tagger's marks to the symbols after a word."""
    for mark, members in (QUESTION, "?？"), (STOP, ".!;…。！"), (COMMA, ",:—–，、"):
        if any(symbol in members for symbol in symbols):
            return mark
    return COMMA if "--" in symbols or symbols == "-" else NO_MARK


def split_token(token: str) -> tuple[str, str, str]:
    """The symbols before a word, the word, and the symbols after it."""
    body = token.rstrip(_CLOSING)
    word = body.lstrip(_OPENING)
    return body[: len(body) - len(word)], word, token[len(body) :]


def read_text(path: StrPath) -> Corpus:
    """A paragraph a line, with an empty line between documents."""
    return text_corpus(str(path), _paragraphs(path))


def _paragraphs(path: StrPath) -> Iterator[list[str]]:
    chance = random.Random(0)
    for line in read_lines(path):
        if line.strip():
            line = cleaned(line)
            split = chance.random() < _SPLIT_HYPHENS
            yield [*(_HYPHEN.sub(" ", line) if split else line).split(), _PARAGRAPH_END]
        else:
            yield [_DOCUMENT_END]


def text_corpus(name: str, paragraphs: Iterable[list[str]]) -> Corpus:
    # Each distinct token is parsed once; the running text is only handled as arrays.
    kinds: dict[str, int] = defaultdict(count().__next__)
    running = array("i")
    for paragraph in paragraphs:
        running.extend(map(kinds.__getitem__, paragraph))
    parts = [("", "", "") if token.isspace() else split_token(token) for token in kinds]
    tokens = np.array(running, np.int32)
    is_word = np.array([bool(word) for _, word, _ in parts], bool)[tokens]
    if not is_word.any():
        raise ValueError(f"{name} has no words")
    first = int(is_word.argmax())
    tokens, starts = tokens[first:], np.flatnonzero(is_word[first:])

    def after_each_word(values: Iterable[int]) -> NDArray[np.int16]:
        """The highest value of a word and the wordless tokens that follow it."""
        return np.maximum.reduceat(np.fromiter(values, np.int16)[tokens], starts)

    def of_each_word(values: Iterable[int]) -> NDArray[np.int32]:
        return np.fromiter(values, np.int32)[tokens[starts]]

    words: dict[str, int] = defaultdict(count().__next__)
    text = of_each_word(words[word.lower()] if word else 0 for _, word, _ in parts)
    cases = of_each_word(case_of(word) for _, word, _ in parts).astype(np.int16)
    marks = after_each_word(mark_of(after) for _, _, after in parts)
    breaks = after_each_word(len(token) * token.isspace() for token in kinds)
    breaks[-1] = len(_DOCUMENT_END)

    # Before a small letter, dots are a hesitation and one dot is an abbreviation's.
    goes_on = (marks == STOP) & np.roll(of_each_word(w[:1].islower() for _, w, _ in parts) > 0, -1)
    dots = after_each_word(after.replace("…", "...").count(".") for _, _, after in parts)
    commas = after_each_word("," in after for _, _, after in parts)
    marks[goes_on & (dots == 1)] = NO_MARK
    marks[goes_on & ((dots > 1) | (commas > 0))] = COMMA
    marks[(breaks > 0) & (marks < STOP)] = STOP

    opens = np.roll(marks >= STOP, 1) | (of_each_word(bool(before) for before, _, _ in parts) > 0)
    spellings: Counter[str] = Counter()
    seen = np.bincount(tokens[starts][~opens], minlength=len(parts))
    for (_, word, _), times in zip(parts, seen.tolist(), strict=True):
        if times:
            spellings[word] += times
    own_cases(text, cases, opens)
    ends = np.flatnonzero(marks >= STOP)
    labels = {"marks": marks, "cases": cases}
    return Corpus(name, list(words), text, labels, ends + 1, breaks[ends] > 1, spellings)


def own_cases(text: NDArray[np.int32], cases: NDArray[np.int16], opens: NDArray[np.bool_]) -> None:
    """Relabel the words that open a sentence with the case that they have elsewhere.

    The renderer capitalises after a full stop, so the head need only know names from other words.
    """
    size = int(text.max()) + 1
    seen = np.bincount(text[~opens], minlength=size)
    capitals = np.bincount(text[~opens & (cases != LOWER)], minlength=size)
    usual = np.select(
        [capitals < 0.3 * seen, capitals > 0.9 * seen], [LOWER, CAPITAL], default=UNLABELLED
    )
    unclear = opens & (cases <= CAPITAL)
    cases[unclear] = usual[text[unclear]]
