"""Brings tokens, lexicon, language model and boosted phrases to one spelling."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

Case = Callable[[str], str]

# These are parts of words.
_WORD_MARKS = "'-%&#@*/\\_"


def case_of(words: Iterable[str]) -> Case | None:
    """str.lower or str.upper if that leaves the words as they are; None for mixed case."""
    text = "".join(words)
    return next((case for case in (str.lower, str.upper) if case(text) == text), None)


def marks_in(text: str) -> set[str]:
    return {char for char in set(text) if unicodedata.category(char)[0] == "P"} - {*_WORD_MARKS}


@dataclass(frozen=True)
class Spelling:
    """How the vocabulary spells: its case (None if mixed), and the marks that its words hold."""

    case: Case | None = str.lower
    marks: frozenset[str] = frozenset()

    def key(self, text: str) -> str:
        if "’" not in self.marks:
            text = text.replace("’", "'")
        for mark in marks_in(text) - self.marks:
            text = text.replace(mark, "")
        return self.case(text) if self.case else text
