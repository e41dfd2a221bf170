"""Running words with their labels, as flat arrays."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from verbeam.formatting.model_folder import CASES

# The label of a word that a head learns nothing from.
UNLABELLED = -1
LOWER, CAPITAL, UPPER, MIXED = range(len(CASES))

_HELD_OUT_SHARE = 0.02


@dataclass
class Corpus:
    name: str
    # The distinct lower-cased words, and for each running word its index among them.
    words: list[str]
    text: NDArray[np.int32]
    # By head, a label for each running word.
    labels: dict[str, NDArray[np.int16]]
    # The position after each sentence, and whether the next sentence is unrelated to it.
    sentence_ends: NDArray[np.int64]
    document_ends: NDArray[np.bool_]
    # How often each spelling occurs where no rule of the sentence calls for a capital.
    spellings: Counter[str] = field(default_factory=Counter)
    # How many times one pass over the training data reads this corpus.
    repeats: float = 1.0
    # Whether this is text as people wrote it, and so has marks as often as real text does.
    natural: bool = True
    # By head, a teacher's share of each word's target: [words, labels], each row summing below one.
    advice: dict[str, NDArray[np.float16]] = field(default_factory=dict)

    def word_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.text, minlength=len(self.words))

    def split(self, most: int) -> tuple["Corpus", "Corpus"]:
        """The part to train on, and the last sentences, which are held out."""
        held = min(len(self.text) * _HELD_OUT_SHARE, most if self.natural else most // 6)
        cut = max(1, int(np.searchsorted(self.sentence_ends, len(self.text) - held)))
        return self._sentences(0, cut), self._sentences(cut, len(self.sentence_ends))

    def _sentences(self, first: int, last: int) -> "Corpus":
        start = self.sentence_ends[first - 1] if first else 0
        part = slice(start, self.sentence_ends[last - 1])
        return Corpus(
            self.name,
            self.words,
            self.text[part],
            {head: labels[part] for head, labels in self.labels.items()},
            self.sentence_ends[first:last] - start,
            self.document_ends[first:last],
            self.spellings,
            self.repeats,
            self.natural,
            {head: shares[part] for head, shares in self.advice.items()},
        )


def case_of(spelling: str) -> int:
    lower = spelling.lower()
    if spelling == lower:
        return LOWER
    if spelling == lower.capitalize():
        return CAPITAL
    return UPPER if spelling == lower.upper() else MIXED


def mixed_case_list(corpora: Iterable[Corpus], limit: int = 8000) -> list[str]:
    """The commonest spelling, such as "iPhone", of each word that is often seen in one."""
    counts: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for corpus in corpora:
        for spelling, count in corpus.spellings.items():
            totals[spelling.lower()] += count
            if case_of(spelling) == MIXED:
                counts[spelling] += count
    best: dict[str, str] = {}
    for spelling, count in counts.most_common():
        # A common word has its slips of the shift key: "NEw".
        if count > max(1, totals[spelling.lower()] / 10) and len(best) < limit:
            best.setdefault(spelling.lower(), spelling)
    return sorted(best.values())
